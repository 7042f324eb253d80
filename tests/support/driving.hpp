#pragma once

// Inputs for the workloads, and ways to call them as a program does.

#include "interface/errors.hpp"
#include "interface/registry.hpp"

#include <weft/kernels/instruction_set.hpp>

#include <future>
#include <map>
#include <random>
#include <sstream>

namespace weft::testing {

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<double>(random() >> 11U) * 0x1p-52 - 1);
  return values;
}

inline std::vector<kernels::InstructionSet> instruction_sets() {
  using enum kernels::InstructionSet;
  std::vector<kernels::InstructionSet> sets{sse2, avx2, avx512};
  std::erase_if(sets, [](kernels::InstructionSet set) { return set > kernels::best_instruction_set(); });
  return sets;
}

/// Returns once `launch` has ended, by a way that the dependency check does not see.
inline void wait_unseen(TaskSystem& tasks, const Launch& launch) {
  std::promise<void> ended;
  const std::future<void> future = ended.get_future();
  tasks.launch(1, [ended = std::move(ended)](std::size_t) mutable { ended.set_value(); }, {.after = {launch}});
  future.wait();
}

using Flags = std::map<std::string, std::string>;

inline workloads::Arguments arguments_of(const Flags& flags) {
  workloads::Arguments arguments;
  for (const auto& [key, value] : flags) arguments.set(key, value);
  return arguments;
}

/// Runs a command with its default options, on the context's GPU if it has one. Returns what it printed, or else
/// "refused: " and the InputError's message, or "wrong".
inline std::string run_command(const char* name, workloads::Context& context, Flags flags) {
  workloads::Registry registry = workloads::built_in_workloads();
  const workloads::Command& command = registry.command(name);
  for (const workloads::Option& option : command.options) {
    if (!option.default_value.empty()) flags.try_emplace(option.names, option.default_value);
  }
  std::ostringstream out;
  try {
    const auto& run = context.gpu != nullptr ? command.cuda : command.cpu;
    return run(arguments_of(flags), context, out) ? out.str() : "wrong";
  } catch (const workloads::InputError& error) {
    return std::string("refused: ") + error.what();
  }
}

}  // namespace weft::testing

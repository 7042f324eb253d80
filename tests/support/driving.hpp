#pragma once

// Inputs for the workloads, and a wait that hides nothing from the dependency check.

#include <weft/kernels/instruction_set.hpp>
#include <weft/task_system.hpp>

#include <future>
#include <random>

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

}  // namespace weft::testing

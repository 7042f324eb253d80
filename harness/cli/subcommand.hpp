#pragma once

#include "cli/runtime_flags.hpp"
#include "console.hpp"
#include "files/file_uses.hpp"
#include "interface/arguments.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::harness {

enum class ExitStatus : std::uint8_t { fine = 0, failed = 1, bad_input = 2, deadlock = 3 };

/// What the user asked of a subcommand.
struct Invocation {
  const workloads::Arguments& arguments;
  const std::vector<std::string>& operands;
  RuntimeChoice runtime;
  const Console& console;
};

/// Such as `weft run`. The flags that go everywhere are added to its options.
struct Subcommand {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<workloads::Option> options{};
  std::optional<workloads::Option> operands{};  ///< Any number of positional arguments.
  workloads::ListFiles files{};
  bool reads_operands = false;  ///< They are files.
  std::function<ExitStatus(const Invocation&)> action{};
  /// Edits the copy of the arguments that the runtime is chosen from, where a flag of every command means more here.
  std::function<void(workloads::Arguments&)> adjust_runtime_flags{};
};

}  // namespace weft::harness

#pragma once

#include "cli/subcommand.hpp"

#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace weft::harness {

struct CommandLine {
  const Subcommand* subcommand = nullptr;
  workloads::Arguments arguments;  ///< With defaults filled in.
  std::vector<std::string> operands;
};

/// Answers `--help` and `--version` on `out`, and then returns nothing. Throws InputError for bad usage.
[[nodiscard]] std::optional<CommandLine> parse_command_line(std::span<const Subcommand> subcommands,
                                                            const std::vector<std::string>& args, std::ostream& out);

/// The option's key in Arguments.
[[nodiscard]] inline std::string key_of(const workloads::Option& option) {
  return option.names.substr(option.names.find_last_of(", ") + 1);
}

}  // namespace weft::harness

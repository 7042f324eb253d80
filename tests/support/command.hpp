#pragma once

// Runs a command as the program does: with its default options, on the context's GPU if it has one.

#include "interface/errors.hpp"
#include "interface/registry.hpp"

#include <gtest/gtest.h>

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace weft::testing {

using Flags = std::map<std::string, std::string>;

inline workloads::Arguments arguments_of(const Flags& flags) {
  workloads::Arguments arguments;
  for (const auto& [key, value] : flags) arguments.set(key, value);
  return arguments;
}

/// `flags`, and the default of each option that they leave out.
inline workloads::Arguments arguments_with_defaults(const std::vector<workloads::Option>& options, Flags flags) {
  for (const workloads::Option& option : options) {
    const std::string long_name = option.names.substr(option.names.rfind(',') + 1);
    if (!option.default_value.empty()) flags.try_emplace(long_name, option.default_value);
  }
  return arguments_of(flags);
}

/// What the command printed. A wrong result fails the test, and an InputError passes through.
inline std::string call_command(const char* name, workloads::Context& context, const Flags& flags) {
  workloads::Registry registry = workloads::built_in_workloads();
  const workloads::Command& command = registry.command(name);
  const workloads::Arguments arguments = arguments_with_defaults(command.options, flags);
  workloads::FileUses uses;
  command.files(arguments, uses);
  require_separate_files(uses);
  std::ostringstream out;
  EXPECT_TRUE((context.gpu != nullptr ? command.cuda : command.cpu)(arguments, context, out)) << out.str();
  return out.str();
}

/// The same, but an InputError comes back as "refused: " and its message.
inline std::string run_command(const char* name, workloads::Context& context, const Flags& flags) {
  try {
    return call_command(name, context, flags);
  } catch (const workloads::InputError& error) {
    return std::string("refused: ") + error.what();
  }
}

}  // namespace weft::testing

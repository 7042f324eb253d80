#pragma once

#include "cli/subcommand.hpp"
#include "interface/registry.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// A test that the operands of `weft run` select.
struct Selected {
  const workloads::Test* test = nullptr;
  bool is_named = false;                         ///< In full, not by a glob.
  std::vector<workloads::DeviceKind> devices{};  ///< Those it has rows on that `--device` allows; never empty.
};

/// The flags that choose among a test's cases: those of every test, then the tests' own.
[[nodiscard]] std::vector<workloads::Option> selection_flags(const workloads::Registry& registry);

/// The tests that the names and globs match, or all if there are none, in the registry's order.
///
/// A flag applies to the selected tests that have it. It is an InputError if none has, or if a named test has not.
[[nodiscard]] std::vector<Selected> select_tests(const workloads::Registry& registry, const Invocation& invocation);

/// The names in `--algorithm`; none if it was not given.
[[nodiscard]] std::vector<std::string> asked_algorithms(const workloads::Arguments& arguments);

}  // namespace weft::harness

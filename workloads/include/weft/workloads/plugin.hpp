#pragma once

// All that a plug-in includes. docs/plugins.md has an example.

#include "interface/errors.hpp"
#include "interface/test.hpp"
#include "support/timing.hpp"

#include <cstdint>
#include <vector>

namespace weft::workloads::detail {

/// What a plug-in was compiled against. The program reads it before it calls anything, so `version` stays first.
struct PluginStamp {
  /// Goes up with every change that a compiled plug-in would notice, in these headers or in the runtime's.
  std::uint32_t version = 2;
  /// Tells apart standard libraries, and their debugging modes.
  std::uint32_t layout = sizeof(Test) + sizeof(Case) + sizeof(LaunchOptions);
};

}  // namespace weft::workloads::detail

/// Begins the function, one in a plug-in, that appends the plug-in's tests to the `std::vector<Test>` named `tests`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_PLUGIN(tests)                                                                                  \
  extern "C" [[gnu::visibility("default")]] const weft::workloads::detail::PluginStamp weft_plugin_stamp{}; \
  extern "C" [[gnu::visibility("default")]] void weft_plugin_tests(std::vector<weft::workloads::Test>& tests)
// NOLINTEND(bugprone-macro-parentheses)

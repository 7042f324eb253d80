#pragma once

#include <weft/detail/as_one.hpp>
#include <weft/launch_options.hpp>

#include <initializer_list>
#include <string_view>

namespace weft::workloads {

/// A caller's options for the launch that does its work: named `name` unless they name it, and declaring these too.
[[nodiscard]] inline LaunchOptions declared(LaunchOptions options, std::string_view name,
                                            std::initializer_list<Region> reads, std::initializer_list<Region> writes) {
  if (options.name.empty()) options.name = name;
  options.reads.insert(options.reads.end(), reads);
  options.writes.insert(options.writes.end(), writes);
  return options;
}

/// A call that makes several launches, on a TaskSystem or a Device, as one in a flow, a group and under a timeout.
template <class Runner>
[[nodiscard]] Launch as_one(Runner& runner, const LaunchOptions& options, std::initializer_list<Region> reads,
                            std::initializer_list<Region> writes, std::source_location where,
                            const std::function<Launch(const LaunchOptions&)>& make) {
  return weft::detail::as_one(weft::detail::core_of(runner), options, {reads, writes}, where, make);
}

/// The options of the launch that a call of several returns, which stands for what the caller declares too.
[[nodiscard]] inline LaunchOptions with_declarations_of(const LaunchOptions& caller, LaunchOptions last) {
  last.reads.insert(last.reads.end(), caller.reads.begin(), caller.reads.end());
  last.writes.insert(last.writes.end(), caller.writes.begin(), caller.writes.end());
  return last;
}

}  // namespace weft::workloads

#pragma once

#include "interface/errors.hpp"
#include "interface/registry.hpp"

#include <gtest/gtest.h>

namespace weft::testing {

/// The check fails on poison. It passes after weft has run, once and again, and after each reference.
inline void expect_every_side_right(workloads::Benchmark& benchmark, workloads::Context& context) {
  const auto expect_right = [&](const std::string& side) {
    const auto wrong = benchmark.check(context);
    EXPECT_FALSE(wrong) << side << " under " << to_string(context.tasks.variant()) << ": " << *wrong;
  };
  benchmark.poison(context);
  EXPECT_TRUE(benchmark.check(context)) << "poison passes the check";
  for (const char* side : {"weft", "weft again"}) {
    EXPECT_GT(benchmark.run(context).ms, 0);
    expect_right(side);
  }
  for (const workloads::Reference& reference : benchmark.references(context.tasks.variant())) {
    benchmark.poison(context);
    try {
      EXPECT_GT(reference.run().ms, 0);
      expect_right(reference.name);
    } catch (const workloads::Unavailable& reason) {
      GTEST_LOG_(INFO) << reference.name << " is left out: " << reason.what();
    }
  }
}

/// A built-in test's way to make its benchmark.
inline auto maker_of(const char* test, workloads::DeviceKind device = workloads::DeviceKind::cpu) {
  workloads::Registry registry = workloads::built_in_workloads();
  return (device == workloads::DeviceKind::cpu ? registry.test(test).cpu : registry.test(test).cuda).make;
}

/// The default row of `weft run --quick`.
inline workloads::Case quick_case(const workloads::Path& path, std::size_t threads) {
  return {
      .algorithm = path.algorithms.front().name, .size = path.quick_sizes.front(), .threads = threads, .quick = true};
}

}  // namespace weft::testing

#pragma once

// What must hold on every device.

#include "interface/registry.hpp"
#include "kernels/search/problems.hpp"
#include "search/batches.hpp"

#include <weft/workloads/search.hpp>

#include <gtest/gtest.h>
#include <malloc.h>

#include <string>

namespace weft::testing {

using workloads::Context;
using workloads::search::Capacity;
using workloads::search::Version;
using workloads::search::Worker;
using Workers = std::vector<Worker>;

inline Hits batched_hits(const Workers& workers, const Problem& problem) {
  Hits hits;
  const auto keep = [&](auto found) {
    EXPECT_LE(found.size(), workers.front().searcher->capacity().hits);
    hits.insert(hits.end(), found.begin(), found.end());
  };
  const auto watch = [last = 0.0](double share) mutable {
    EXPECT_TRUE(share >= last && share <= 1) << share << " after " << last;
    last = share;
  };
  const std::uint64_t count = search_in_batches(workers, {problem, whole(problem), keep, watch});
  EXPECT_EQ(count, hits.size());
  return hits;
}

inline void expect_plain_hits(const Workers& workers, const Problem& problem, const std::string& label) {
  EXPECT_EQ(batched_hits(workers, problem), plain_hits(problem, whole(problem)))
      << label << ", version " << static_cast<int>(workers.front().searcher->version()) << ", " << workers.size()
      << " workers, " << to_string(workers.front().context.tasks.variant());
}

inline void check_random_problems(const Workers& workers, std::uint64_t first_seed, std::uint64_t count) {
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    expect_plain_hits(workers, RandomProblem(seed, 10'000).problem(), "seed " + std::to_string(seed));
  }
}

/// The searchers should hold some hundreds of hits.
inline void check_full_buffers(const Workers& workers) {
  const Axis axis{0, 1, 17};
  expect_plain_hits(workers, problem_of({axis, axis, axis}, {{{1, 1, 1}, 0, 100}}), "all match");
  expect_plain_hits(workers, problem_of({axis, {0, 1, 0}}, {{{1, 1}, 0, 100}}), "an empty axis");
  if (workers.front().searcher->version() != Version::pruned) return;

  // Two far-apart clusters among 2^63 points, of which the second ends the grid.
  constexpr std::uint64_t side = std::uint64_t{1} << 31U;
  const Problem vast =
      problem_of({{0, 1, 2}, {0, 1, side}, {0, 1, side}}, {{{0, 1, 0}, side - 1, 0}, {{0, 0, 1}, side - 601, 600}});
  Hits expected;
  for (const std::uint64_t end : {side * side, 2 * side * side}) {
    for (std::uint64_t hit = end - 1201; hit < end; ++hit) expected.push_back(hit);
  }
  EXPECT_EQ(batched_hits(workers, vast), expected);
}

/// Their numbers alone would take 80 MB.
inline void check_ten_million_hits(const Workers& workers) {
  const auto heap_bytes = [] {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const Problem problem = problem_of({{0, 1, 100}, {0, 1, 100}, {0, 1, 1000}}, {{{1, 1, 1}, 0, 2000}});
  const std::size_t before = heap_bytes();
  std::size_t peak = before;
  std::uint64_t in_order = 0;
  const auto count = [&](auto hits) {
    for (const std::uint64_t hit : hits) in_order += hit == in_order ? 1 : 0;
    peak = std::max(peak, heap_bytes());
  };
  EXPECT_EQ(search_in_batches(workers, {problem, whole(problem), count}), 10'000'000);
  EXPECT_EQ(in_order, 10'000'000);
  EXPECT_LT(peak - before, 30'000'000);
}

/// `launch(axes, constraints, sink, options)` calls the public function.
template <class LaunchSearch>
void check_public_function(TaskSystem& tasks, const LaunchSearch& launch) {
  std::vector<double> values;
  const Event go = tasks.event();
  const Launch search = launch(
      std::vector<workloads::GridAxis>{{0, 1, 3}, {10, -2, 4}}, std::vector<workloads::GridConstraint>{{{2, 1}, 10, 0}},
      [&](std::span<const double> point) { values.insert(values.end(), point.begin(), point.end()); },
      LaunchOptions{.after = {go}});
  EXPECT_EQ(search.status(), Status::pending);
  go.set();
  tasks.wait(search);
  EXPECT_EQ(values, (std::vector<double>{0, 10, 1, 8, 2, 6}));
}

/// A row as the harness runs it: the check must fail after `poison`, and pass after weft and each checked reference.
inline void check_row(Context& context, const workloads::Path& path, const std::string& algorithm, std::uint64_t size,
                      bool with_references) {
  SCOPED_TRACE(algorithm + " on " + std::to_string(size) + " points");
  const auto benchmark = path.make({.algorithm = algorithm, .size = size, .threads = 2, .quick = true}, context);
  benchmark->poison(context);
  EXPECT_TRUE(benchmark->check(context));
  EXPECT_GT(benchmark->run(context).ms, 0);
  EXPECT_EQ(benchmark->check(context).value_or(""), "");
  if (!with_references) return;
  for (const workloads::Reference& reference : benchmark->references(context.tasks.variant())) {
    benchmark->poison(context);
    EXPECT_GT(reference.run().ms, 0);
    EXPECT_EQ(benchmark->check(context).has_value(), reference.is_estimate) << reference.name;
  }
}

}  // namespace weft::testing

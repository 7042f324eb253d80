#pragma once

// What must hold on every device.

#include "interface/registry.hpp"
#include "kernels/search/problems.hpp"
#include "search/batches.hpp"

#include <gtest/gtest.h>

#include <string>

namespace weft::testing {

using workloads::Context;
using workloads::search::Method;
using workloads::search::Searcher;

inline Hits batched_hits(Context& context, Searcher& searcher, const Problem& problem, Method method) {
  Hits hits;
  const std::uint64_t count = search_in_batches(context, searcher, problem, whole(problem), method, [&](auto found) {
    EXPECT_LE(found.size(), searcher.capacity().hits);
    hits.insert(hits.end(), found.begin(), found.end());
  });
  EXPECT_EQ(count, hits.size());
  return hits;
}

inline void expect_plain_hits(Context& context, Searcher& searcher, const Problem& problem, const std::string& label) {
  const Hits expected = plain_hits(problem, whole(problem));
  for (const Method method : {Method::pruned, Method::exhaustive}) {
    EXPECT_EQ(batched_hits(context, searcher, problem, method), expected)
        << label << (method == Method::pruned ? ", pruned, " : ", exhaustive, ") << problem.variable_count
        << " variables, " << problem.constraint_count << " constraints, " << expected.size() << " hits, "
        << to_string(context.tasks.variant());
  }
}

inline void check_random_problems(Context& context, Searcher& searcher, std::uint64_t first_seed, std::uint64_t count) {
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    expect_plain_hits(context, searcher, RandomProblem(seed, 6000).problem(), "seed " + std::to_string(seed));
  }
}

/// The searcher should hold some hundreds of hits.
inline void check_full_buffers(Context& context, Searcher& searcher) {
  const Axis axis{0, 1, 17};
  expect_plain_hits(context, searcher, problem_of({axis, axis, axis}, {{{1, 1, 1}, 0, 100}}), "all match");
  expect_plain_hits(context, searcher, problem_of({axis, {0, 1, 0}}, {{{1, 1}, 0, 100}}), "an empty axis");

  // Two far-apart clusters among 2^63 points.
  constexpr std::uint64_t side = std::uint64_t{1} << 31U;
  const Problem vast =
      problem_of({{0, 1, 2}, {0, 1, side}, {0, 1, side}}, {{{0, 1, 0}, 1e9, 0}, {{0, 0, 1}, 2e9, 600}});
  Hits expected;
  for (const std::uint64_t first : {0, 1}) {
    const std::uint64_t centre = (first * side + 1'000'000'000) * side + 2'000'000'000;
    for (std::uint64_t hit = centre - 600; hit <= centre + 600; ++hit) expected.push_back(hit);
  }
  EXPECT_EQ(batched_hits(context, searcher, vast, Method::pruned), expected);
}

/// A row as the harness runs it: the check must fail after `poison`, and pass after weft and each checked reference.
inline void check_row(Context& context, const workloads::Path& path, std::uint64_t size, bool with_references) {
  const std::string algorithm = path.algorithms.front().name;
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

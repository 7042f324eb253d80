#include "benchmarks/patterns/patterns.hpp"

#include "benchmarks/patterns/peers.hpp"
#include "support/every_side.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace weft::workloads::patterns {
namespace {

using ::testing::Contains;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Key;
using ::testing::Pair;

class Patterns : public ::testing::Test {
 protected:
  Patterns() { add_to(registry); }

  Sample quick_run(const char* name) {
    const Path& path = registry.test(name).cpu;
    return path.make(testing::quick_case(path, tasks.threads()), context)->run(context);
  }

  Registry registry;
  TaskSystem tasks{{.variant = Variant::sleep, .threads = 2}};
  Context context{tasks};
};

template <Recursion Problem>
Problem solved(std::uint64_t size) {
  Problem problem({.size = size});
  problem.solve(SerialFork{});
  return problem;
}

/// Three steps of five tasks.
Steps small_graph(std::size_t reach) { return {{.size = 3, .threads = 5}, {1, reach, 0.1}, Timed::building}; }

std::vector<std::vector<std::size_t>> predecessors_in(const Steps& steps) {
  std::vector<std::vector<std::size_t>> all;
  steps.build<std::size_t>([&](std::size_t node, std::span<std::size_t> predecessors) {
    all.emplace_back(predecessors.begin(), predecessors.end());
    return node;
  });
  return all;
}

TEST_F(Patterns, EveryTestIsRightOnEverySide) {
  for (const auto& [variant, threads] : {std::pair{Variant::sleep, 1}, {Variant::sleep, 3}, {Variant::spin, 2}}) {
    TaskSystem pool({.variant = variant, .threads = threads});
    Context on_pool{pool};
    for (const workloads::Test& test : registry.tests) {
      SCOPED_TRACE(test.name);
      testing::expect_every_side_right(*test.cpu.make(testing::quick_case(test.cpu, pool.threads()), on_pool), on_pool);
    }
  }
}

TEST_F(Patterns, LoopsTakeAnySizeThatFitsInMemory) {
  for (const char* name : {"loop_map", "loop_sum", "loop_nested"}) {
    SCOPED_TRACE(name);
    const auto make = [&](std::uint64_t size) {
      return registry.test(name).cpu.make({.size = size, .threads = 2, .quick = true}, context);
    };
    for (const std::uint64_t size : {1, 1021}) testing::expect_every_side_right(*make(size), context);
    const auto empty = make(0);
    static_cast<void>(empty->run(context));
    for (const Reference& reference : empty->references(Variant::sleep)) static_cast<void>(reference.run());
    EXPECT_FALSE(empty->check(context));
    EXPECT_THROW(make(std::uint64_t{1} << 62), Unavailable);
  }
}

TEST_F(Patterns, RowsHaveTheirFigures) {
  EXPECT_THAT(quick_run("fork_fib").details, ElementsAre(Key("serial ms")));
  EXPECT_THAT(quick_run("loop_sum").details, ElementsAre(Key("µs a loop"), Key("serial ms")));
  const Sample steps = quick_run("steps_wide_replay");
  const double serial_ms = steps.details.back().second;
  EXPECT_THAT(steps.details, Contains(Pair("% efficient", DoubleEq(100 * serial_ms / (2 * steps.ms)))));
}

TEST(PatternRecursions, GiveTheKnownAnswers) {
  EXPECT_EQ(solved<Fibonacci>(20).output[0], 6765);
  EXPECT_EQ(solved<Skynet>(1000).output[0], 999 * 1000 / 2);
}

TEST(PatternRecursions, TheTreeIsLargeAndDeep) {
  std::vector<std::uint64_t> level(2000);
  for (std::size_t i = 0; i < level.size(); ++i) level[i] = TreeSearch::child(TreeSearch::root, i);
  std::uint64_t nodes = 1;
  std::size_t depth = 0;
  for (; !level.empty(); ++depth) {
    nodes += level.size();
    for (const std::uint64_t node : std::exchange(level, {})) {
      if (!TreeSearch::has_children(node)) continue;
      for (std::size_t i = 0; i < TreeSearch::fan_out; ++i) level.push_back(TreeSearch::child(node, i));
    }
  }
  EXPECT_EQ(nodes, 2'914'153);
  EXPECT_EQ(depth, 1589);
  EXPECT_EQ(solved<TreeSearch>(2000).output[0], nodes);
}

TEST(PatternRecursions, TheProductIsThatOfThreePlainLoops) {
  constexpr std::size_t side = 128;
  const auto product = solved<MatrixProduct>(side);
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      double sum = 0;
      for (std::size_t i = 0; i < side; ++i) sum += double{product.a[row * side + i]} * product.b[i * side + column];
      ASSERT_NEAR(product.output[row * side + column], sum, 1e-4) << row << ", " << column;
    }
  }
}

TEST(PatternSteps, HaveTheStatedEdges) {
  const auto stencil = predecessors_in(small_graph(1));
  ASSERT_EQ(stencil.size(), 15);
  EXPECT_THAT(stencil[4], ElementsAre());
  EXPECT_THAT(stencil[5], ElementsAre(0, 1));
  EXPECT_THAT(stencil[12], ElementsAre(6, 7, 8));
  EXPECT_THAT(stencil[14], ElementsAre(8, 9));
  EXPECT_THAT(predecessors_in(small_graph(SIZE_MAX))[10], ElementsAre(5, 6, 7, 8, 9));
}

TEST(PatternSteps, AnyBrokenEdgeOrRepeatedTaskChangesTheOutput) {
  for (const std::size_t reach : {std::size_t{1}, SIZE_MAX}) {
    const auto output_of = [reach](const std::vector<std::size_t>& order) {
      Steps steps = small_graph(reach);
      for (const std::size_t node : order) steps.compute(node);
      return steps.output;
    };
    const auto predecessors = predecessors_in(small_graph(reach));
    std::vector<std::size_t> in_order(predecessors.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    const auto right = output_of(in_order);
    for (const std::size_t node : in_order) {
      for (const std::size_t predecessor : predecessors[node]) {
        auto late = in_order;
        std::rotate(&late[predecessor], &late[predecessor] + 1, &late[node] + 1);
        EXPECT_FALSE(output_of(late) == right) << predecessor << " ran after " << node;
      }
      auto repeated = in_order;
      repeated.push_back(node);
      EXPECT_FALSE(output_of(repeated) == right) << node << " ran twice";
    }
  }
}

TEST(PatternCholesky, GivesTheReferencesJustTheEdgesThatItsTilesCallFor) {
  const Cholesky graph({.size = 6}, 0.1);
  ASSERT_EQ(graph.nodes(), 6 * 7 * 8 / 6);
  std::vector<std::size_t> writers(graph.output.size(), SIZE_MAX);
  std::vector<bool> was_read(graph.output.size());
  graph.build<std::size_t>([&](std::size_t node, std::span<std::size_t> predecessors) {
    const Cholesky::Task& task = graph.tasks[node];
    std::vector<std::size_t> expected;
    for (const std::uint32_t tile : task.reads()) {
      expected.push_back(writers[tile]);
      was_read[tile] = true;
    }
    if (writers[task.written] != SIZE_MAX) expected.push_back(writers[task.written]);
    EXPECT_THAT(std::vector(predecessors.begin(), predecessors.end()), ::testing::ElementsAreArray(expected));
    EXPECT_FALSE(was_read[task.written]);
    return writers[task.written] = node;
  });
}

}  // namespace
}  // namespace weft::workloads::patterns

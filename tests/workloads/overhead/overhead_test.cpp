#include "benchmarks/overhead/overhead.hpp"

#include "benchmarks/overhead/bulk.hpp"
#include "benchmarks/overhead/graph.hpp"
#include "interface/errors.hpp"
#include "support/every_side.hpp"

#include <gmock/gmock.h>

#include <set>

namespace weft::workloads::overhead {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

class Overhead : public ::testing::Test {
 protected:
  Overhead() { add_to(registry); }

  /// What the check says of the benchmark's only reference.
  std::string verdict(Benchmark& benchmark) {
    benchmark.poison(context);
    static_cast<void>(benchmark.references(Variant::sleep).at(0).run());
    return benchmark.check(context).value_or("right");
  }

  Registry registry;
  TaskSystem tasks{{.variant = Variant::sleep, .threads = 1}};
  Context context{tasks};
};

/// A peer with a fault: it runs `index(task)` in place of each task, and nothing if that is out of range.
std::vector<BulkPeer> bulk_peer(std::size_t (*index)(std::size_t), std::size_t turns = 2) {
  return {{"faulty", [=](const BulkLoop& loop, const Stopwatch& /*time*/) {
             loop.for_each_launch([&](std::size_t turn) {
               for (std::size_t task = 0; task < BulkLoop::tasks; ++task) {
                 if (index(task) < BulkLoop::tasks) loop.bodies[turn % turns](index(task));
               }
             });
           }}};
}

TEST_F(Overhead, EveryTestIsRightOnEverySide) {
  for (const auto& [variant, threads] : {std::pair{Variant::sleep, 1}, {Variant::sleep, 3}, {Variant::spin, 2}}) {
    TaskSystem pool({.variant = variant, .threads = threads});
    Context on_pool{pool};
    for (const workloads::Test& test : registry.tests) {
      for (const Algorithm& algorithm : test.cpu.algorithms) {
        SCOPED_TRACE(test.name + ", " + algorithm.name);
        Case wanted = testing::quick_case(test.cpu, pool.threads());
        wanted.algorithm = algorithm.name;
        if (!test.name.starts_with("graph")) wanted.size = 3;
        testing::expect_every_side_right(*test.cpu.make(wanted, on_pool), on_pool);
      }
    }
  }
}

TEST_F(Overhead, TakesNoLaunchesAndOneButNotTooMany) {
  for (const workloads::Test& test : registry.tests) {
    if (!test.cpu.make) continue;
    for (const std::uint64_t size : {0, 1}) {
      const auto benchmark = test.cpu.make({.size = size}, context);
      static_cast<void>(benchmark->run(context));
      EXPECT_FALSE(benchmark->check(context)) << test.name << " of size " << size;
    }
    EXPECT_THROW(test.cpu.make({.size = std::uint64_t{1} << 40}, context), InputError) << test.name;
  }
}

TEST_F(Overhead, BulkChecksNoticeLostAndRepeatedTasks) {
  const Case wanted{.size = 4};
  const auto every = [](std::size_t task) { return task; };
  const auto but_the_first = [](std::size_t task) { return task + 1; };
  const auto odd_twice = [](std::size_t task) { return task | 1; };
  EXPECT_EQ(verdict(*make_bulk(BulkWork::empty, wanted, bulk_peer(every))), "right");
  EXPECT_EQ(verdict(*make_bulk(BulkWork::empty, wanted, bulk_peer(but_the_first))), "252 tasks ran, not 256");
  EXPECT_THAT(verdict(*make_bulk(BulkWork::empty, wanted, bulk_peer(odd_twice))), HasSubstr("in place of others"));
  for (const BulkWork work : {BulkWork::copy, BulkWork::skewed}) {
    EXPECT_THAT(verdict(*make_bulk(work, wanted, bulk_peer(every, 1))), HasSubstr("wrong element"));
  }
}

TEST_F(Overhead, GraphChecksNoticeABrokenEdge) {
  const GraphPeer backwards{"backwards", [](const Topology& graph, const TaskBody& body, const Stopwatch& /*time*/) {
                              for (std::size_t i = graph.nodes.size(); i-- > 0;) body(i);
                            }};
  for (const Shape shape : {Shape::chain, Shape::wavefront, Shape::random}) {
    EXPECT_EQ(verdict(*make_graph(shape, {.size = 9}, {backwards})), "launch 1 did not run after its predecessors");
  }
  EXPECT_EQ(verdict(*make_graph(Shape::independent, {.size = 9}, {backwards})), "right");
}

TEST_F(Overhead, RowsSayHowManyThreadsTookPart) {
  const Sample sample = make_bulk(BulkWork::empty, {.size = 10}, {})->run(context);
  EXPECT_THAT(sample.details, Contains(Pair("threads used", 1)));
  EXPECT_THAT(sample.details, Contains(Pair("% on busiest thread", 100)));
}

TEST(OverheadGraphs, HaveTheStatedEdges) {
  const Topology grid = graph_of(Shape::wavefront, 25, 1);
  EXPECT_THAT(grid.nodes[4].distances, ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(grid.nodes[5].distances, ElementsAre(5, 0, 0, 0));
  EXPECT_THAT(grid.nodes[6].distances, ElementsAre(1, 5, 0, 0));

  const Topology random = graph_of(Shape::random, 3000, 1);
  EXPECT_EQ(random.window, 1024);
  for (std::size_t i = 4; i < random.nodes.size(); ++i) {
    const std::set<std::size_t> distances(random.nodes[i].back().begin(), random.nodes[i].back().end());
    ASSERT_EQ(distances.size(), 4) << "node " << i;
    ASSERT_GE(*distances.begin(), 1) << "node " << i;
    ASSERT_LE(*distances.rbegin(), std::min<std::size_t>(i, 1000)) << "node " << i;
  }
}

}  // namespace
}  // namespace weft::workloads::overhead

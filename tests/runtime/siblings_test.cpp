// Many launches after the same many others share a join, and nothing but their speed may show it.

#include "runtime/fixture.hpp"

#include <numeric>
#include <random>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;

class Siblings : public SystemTest {
 protected:
  static constexpr std::size_t width = 12;

  [[nodiscard]] std::vector<Launch> row_after(const std::vector<Launch>& before, LaunchOptions given = {}) {
    given.after = before;
    std::vector<Launch> row(width);
    for (Launch& launch : row) launch = tasks().launch(1, nothing, given);
    return row;
  }
  [[nodiscard]] static std::vector<Status> statuses(const std::vector<Launch>& row) {
    std::vector<Status> all(row.size());
    std::ranges::transform(row, all.begin(), &Launch::status);
    return all;
  }
};
WEFT_RUN_UNDER(Siblings, all_variants, 2, 8);

TEST_P(Siblings, HaveAnEdgeEachInPlaceOfOneForEachPair) {
  const Event gate = tasks().event();
  std::size_t edges = 0;
  for (const Launch& launch : row_after(row_after({gate}))) edges += detail::Handles::node(launch)->layout.edge_count();
  EXPECT_EQ(edges, 2 * width + (width - 2));
  gate.set();
}

// Runs of tasks read one stretch of the step before, so lists repeat, differ in one launch, and are too short to join.
TEST_P(Siblings, ComputeWhatASerialLoopDoesLaunchedAndReplayed) {
  constexpr std::size_t steps = 30;
  std::mt19937 random(5);
  std::vector<Range> inputs(steps * width);
  for (std::size_t cell = width; cell < inputs.size(); ++cell) {
    const std::size_t row = cell / width * width;
    const bool repeats = cell != row && random() % 6 != 0;
    const std::size_t first = row - width + random() % 3;
    inputs[cell] = repeats ? inputs[cell - 1] : Range{first, row - random() % 4};
  }
  std::vector<std::uint64_t> cells(inputs.size());
  const auto compute = [&](std::size_t cell) {
    cells[cell] = 3 * std::accumulate(&cells[inputs[cell].first], &cells[inputs[cell].last], cell);
  };
  for (std::size_t cell = 0; cell < cells.size(); ++cell) compute(cell);
  const std::vector<std::uint64_t> expected = cells;

  const auto launch_all = [&] {
    std::vector<Launch> made(cells.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const auto after = std::span(made).subspan(inputs[cell].first, inputs[cell].size());
      made[cell] = tasks().launch(1, [&compute, cell](std::size_t) { compute(cell); }, {.after = after});
    }
  };
  const Graph graph = tasks().record(launch_all);
  for (int round = 0; round < 6; ++round) {
    std::ranges::fill(cells, 0);
    tasks().wait(round % 2 == 0 ? tasks().group(launch_all) : tasks().replay(graph));
    EXPECT_EQ(cells, expected) << round;
  }
}

TEST_P(Siblings, AreAllSkippedByAFailureThatIsReportedOnce) {
  const Event gate = tasks().event();
  std::vector<Launch> before = row_after({gate});
  before.push_back(tasks().launch(1, explode, {.after = {gate}}));
  const std::vector<Launch> row = row_after(before);
  gate.set();
  EXPECT_THROW(tasks().sync(), Boom);
  EXPECT_THAT(statuses(row), Each(Status::skipped));
  for (const Launch& launch : row) EXPECT_EQ(launch.error(), before.back().error());
  tasks().sync();
}

TEST_P(Siblings, AreCancelledWithTheirOwnGroupOnly) {
  const Event gate = tasks().event();
  const std::vector<Launch> before = row_after({gate});
  std::vector<Launch> inside;
  const Launch group = tasks().group([&] { inside = row_after(before); });
  const std::vector<Launch> outside = row_after(before);
  tasks().cancel(group);
  EXPECT_THROW(tasks().wait(group), Cancelled);
  gate.set();
  tasks().sync();
  EXPECT_THAT(statuses(inside), Each(Status::cancelled));
  EXPECT_THAT(statuses(outside), Each(Status::done));
}

TEST_P(Siblings, ThatAreNotMadeLeaveNothingForTheirGroupToWaitFor) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw Boom(); }
    void operator()(std::size_t /*task*/) const {}
  };
  const Event gate = tasks().event();
  const std::vector<Launch> before = row_after({gate});
  // The second group takes this one's place in memory.
  const Launch first = tasks().group([&] {
    for (int i = 0; i < 2; ++i) tasks().launch(1, nothing, {.after = before});
  });
  tasks().cancel(first);
  EXPECT_THROW(tasks().wait(first), Cancelled);
  tasks().wait(tasks().group([&] {
    for (int i = 0; i < 4; ++i) EXPECT_THROW(tasks().launch(1, Uncopyable(), {.after = before}), Boom);
  }));
  EXPECT_THAT(statuses(before), Each(Status::pending));
  gate.set();
}

TEST_P(Siblings, ThatTimeOutLeaveNothingForTheirGroupToWaitFor) {
  const Event gate = tasks().event();
  const std::vector<Launch> before = row_after({gate});
  const Launch group = tasks().group([&] {
    for (const Launch& launch : row_after(before, {.timeout = 1ms})) static_cast<void>(tasks().ended(launch));
  });
  tasks().wait(tasks().ended(group));
  EXPECT_THAT(statuses(before), Each(Status::pending));
  gate.set();
}

}  // namespace
}  // namespace weft::testing

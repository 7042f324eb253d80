#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <bitset>
#include <random>
#include <set>

namespace weft::testing {
namespace {

/// The tasks touch nothing: only the declarations count.
class MissingEdges : public ::testing::TestWithParam<Configuration> {
 protected:
  Launch writer(const char* name, Dependencies after = {}) {
    return tasks.launch(2, nothing, {.name = name, .after = std::move(after), .writes = {data}});
  }
  Launch reader(const char* name, Dependencies after = {}) {
    return tasks.launch(2, nothing, {.name = name, .after = std::move(after), .reads = {data}});
  }
  [[nodiscard]] std::size_t found() {
    tasks.sync();
    return tasks.missing_edges();
  }

  std::array<int, 16> data{};
  LogBook log_book;
  TaskSystem tasks{{.variant = std::get<0>(GetParam()),
                    .threads = std::get<1>(GetParam()),
                    .log_callback = log_book.callback(),
                    .check_deps = true}};
};
WEFT_RUN_UNDER(MissingEdges, all_variants, 3);

TEST_P(MissingEdges, AreNamedEvenWhenTheFirstLaunchHasEnded) {
  std::atomic<bool> has_run{false};
  tasks.launch(1, [&](std::size_t) { has_run = true; }, {.name = "fill", .writes = {data}});
  const std::string line = std::to_string(__LINE__ - 1);
  if (tasks.variant() != Variant::serial) await([&] { return has_run.load(); });
  tasks.launch(1, nothing, {.name = "sum", .reads = {std::span(data).last(2)}});
  EXPECT_EQ(found(), 1);
  EXPECT_THAT(log_book.take(),
              AllOf(HasSubstr("share 8 bytes"), HasSubstr("launch 'fill' ("),
                    HasSubstr("missing_edge_test.cpp:" + line + ") writes"), HasSubstr("launch 'sum'")));
}

TEST_P(MissingEdges, AreNotSeenWhereAnythingGivesTheOrder) {
  const Launch first = writer("first");
  const Launch empty = tasks.launch(0, nothing, {.after = {first}});
  tasks.wait(writer("by edges", {reader("one", {empty}), reader("other", {first})}));
  const Launch after_wait = writer("after a wait");
  tasks.run(2, nothing, {.after = {after_wait}, .writes = {data}});
  tasks.run(2, nothing, {.writes = {data}});
  writer("after a run");
  tasks.sync();

  const auto parent = [&](std::size_t) {
    tasks.wait(writer("child"));
    tasks.run(1, nothing, {.writes = {data}});
    tasks.wait(writer("later child"));
  };
  const Event done = tasks.event();
  const Launch last = writer("after an event", {done});
  const Launch nested = tasks.launch(1, parent, {.writes = {data}});
  tasks.launch(1, [&](std::size_t) { done.set(); }, {.after = {nested}, .writes = {data}});
  if (tasks.variant() == Variant::serial) tasks.wait(last);
  await([&] { return last.status() == Status::done; });
  writer("after its status");
  EXPECT_EQ(found(), 0) << log_book.take();
}

TEST_P(MissingEdges, AreNotSeenWhenATaskWaitsBeforeItReads) {
  for (const bool reader_starts_first : {false, true}) {
    const Event go = tasks.event();
    const Launch fill = writer("fill", {go});
    if (!reader_starts_first) go.set();
    const auto read = [&](std::size_t) {
      go.set();
      tasks.wait(fill);
    };
    tasks.launch(1, read, {.reads = {data}});
    EXPECT_EQ(found(), 0) << log_book.take();
  }
}

TEST_P(MissingEdges, IncludeAChildThatNobodyWaitedFor) {
  tasks.wait(tasks.launch(1, [&](std::size_t) { writer("child"); }));
  reader("after the parent");
  EXPECT_EQ(found(), 1);
}

TEST_P(MissingEdges, AreFoundOnTheDeviceAndInReplays) {
  StandInGpu gpu(tasks);
  const auto kernel = [&](const char* name, Dependencies after) {
    return gpu.kernel([] {}, {.name = name, .after = std::move(after), .writes = {data}});
  };
  const Graph graph = tasks.record([&] { reader("d", {kernel("c", {kernel("b", {writer("a")})})}); });
  tasks.replay(graph);
  tasks.wait(tasks.replay(graph));
  reader("g", {kernel("f", {kernel("e", {})})});
  EXPECT_EQ(found(), 0) << log_book.take();

  kernel("left", {});
  kernel("right", {});
  EXPECT_EQ(found(), 1);
  tasks.replay(tasks.record([&] {
    writer("h");
    kernel("i", {});
  }));
  EXPECT_EQ(found(), 2);
}

TEST_P(MissingEdges, AgreeWithTheTransitiveClosureOfRandomGraphs) {
  constexpr std::size_t count = 7;
  std::mt19937 random(5);
  std::set<bool> outcomes;
  for (int round = 0; round < 300; ++round) {
    std::vector<Launch> launches;
    std::array<std::bitset<count>, count> before{};
    std::array<std::span<int>, count> touched;
    std::array<bool, count> writes{};
    bool has_conflict = false;
    const std::size_t found_before = tasks.missing_edges();
    for (std::size_t i = 0; i < count; ++i) {
      LaunchOptions options{.name = std::to_string(round * count + i)};
      touched[i] = std::span(data).subspan(random() % 12, 1 + random() % 4);
      writes[i] = random() % 2 == 0;
      (writes[i] ? options.writes : options.reads).emplace_back(touched[i]);
      for (std::size_t earlier = 0; earlier < i; ++earlier) {
        if (random() % 2 == 0) continue;
        options.after.push_back(launches[earlier]);
        (before[i] |= before[earlier]).set(earlier);
      }
      for (std::size_t other = 0; other < i; ++other) {
        const bool overlaps = touched[i].begin() < touched[other].end() && touched[other].begin() < touched[i].end();
        has_conflict = has_conflict || (overlaps && (writes[i] || writes[other]) && !before[i][other]);
      }
      launches.push_back(tasks.launch(1, nothing, options));
    }
    ASSERT_EQ(found() != found_before, has_conflict) << "round " << round;
    outcomes.insert(has_conflict);
  }
  EXPECT_EQ(outcomes.size(), 2);
}

}  // namespace
}  // namespace weft::testing

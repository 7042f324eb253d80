#include "platform/step_count.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch_folder.hpp"
#include "support/unbacked_cells.hpp"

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

TEST_P(MissingEdges, AreNotSeenAcrossAGroupButAreBetweenItsMembers) {
  const Launch first = tasks.group([&] { tasks.launch(1, [&](std::size_t) { writer("nested"); }); });
  const Launch second = tasks.group([&] { reader("member"); }, {.after = {first}});
  tasks.group([&] { tasks.wait(writer("waited for", {tasks.ended(second)})); });
  writer("last");
  EXPECT_EQ(found(), 0) << log_book.take();
  tasks.group([&] {
    writer("one");
    reader("other");
  });
  EXPECT_EQ(found(), 1);
}

TEST_P(MissingEdges, AreFoundBetweenTilesThatOverlapAndAmongManyReaders) {
  const auto tile = [&](std::size_t first) { return Region::strided(std::span(data).subspan(first, 2), 2, 4); };
  tasks.launch(1, nothing, {.writes = {tile(0)}});
  tasks.launch(1, nothing, {.writes = {tile(2)}});
  tasks.launch(1, nothing, {.writes = {tile(8)}});
  tasks.launch(1, nothing, {.reads = {tile(10)}});
  EXPECT_EQ(found(), 0);
  tasks.launch(1, nothing, {.writes = {tile(0)}});
  tasks.launch(1, nothing, {.reads = {tile(5)}});
  EXPECT_EQ(found(), 1);
  EXPECT_THAT(log_book.take(), HasSubstr("share 4 bytes"));

  Dependencies all_but_one;
  for (int i = 0; i < 500; ++i) {
    const Launch one = reader(i == 100 ? "left out" : "reader");
    if (i != 100) all_but_one.push_back(one);
  }
  writer("writer", all_but_one);
  EXPECT_EQ(found(), 2);
  EXPECT_THAT(log_book.take(), HasSubstr("'left out'"));
}

// Under `serial` this thread takes all the steps.
TEST(DependencyCheck, TakesLogarithmicStepsForEachLaunchOfACorrectProgram) {
  const auto steps_of_each = [](std::size_t count, bool is_chain) {
    const std::span cells = unbacked_cells(count);
    TaskSystem tasks({.variant = Variant::serial, .check_deps = true});
    Launch barrier;
    const auto phase = [&](bool writes, bool is_wide) {
      std::vector<Launch> all;
      for (std::size_t i = 0; i < count; ++i) {
        LaunchOptions options{.after = {all.empty() || !(is_chain || (writes && is_wide)) ? barrier : all.back()}};
        (writes ? options.writes : options.reads).emplace_back(is_wide ? cells : cells.subspan(i * 7 % count, 1));
        all.push_back(tasks.launch(1, nothing, options));
      }
      barrier = tasks.launch(0, nothing, {.after = all});
    };
    for (const auto& [writes, is_wide] : {std::pair{true, false},
                                          {false, false},
                                          {false, true},
                                          {true, false},
                                          {false, true},
                                          {true, true},
                                          {false, false}}) {
      phase(writes, is_wide);
    }
    const std::uint64_t before = detail::search_steps;
    tasks.sync();
    EXPECT_EQ(tasks.missing_edges(), 0);
    return (detail::search_steps - before) / count;
  };
  for (const bool is_chain : {true, false}) {
    const std::uint64_t few = steps_of_each(sanitized ? 100 : 300, is_chain);
    EXPECT_THAT(steps_of_each(sanitized ? 800 : 10'000, is_chain), AllOf(::testing::Gt(10), ::testing::Lt(6 * few)))
        << is_chain;
  }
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

TEST(MissingEdge, IsStillFoundWhenTheTraceCannotBeWritten) {
  const ScratchFolder folder;
  const FileSizeLimit limit(4096);
  LogBook log_book;
  std::array<int, 4> data{};
  TaskSystem tasks({.threads = 2, .log_callback = log_book.callback(), .check_deps = true, .trace = folder.path("t")});
  for (int i = 0; i < 20'000; ++i) tasks.launch(1, nothing);
  tasks.sync();
  ASSERT_THAT(log_book.take(), HasSubstr(folder.path("t")));
  tasks.launch(1, nothing, {.writes = {data}});
  tasks.launch(1, nothing, {.reads = {data}});
  tasks.sync();
  EXPECT_EQ(tasks.missing_edges(), 1);
}

}  // namespace
}  // namespace weft::testing

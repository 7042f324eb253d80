// How much memory and how many threads the runtime takes.

#include "runtime/counted_resources.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <system_error>

namespace weft::testing {
namespace {

class Memory : public SystemTest {};
WEFT_RUN_UNDER(Memory, all_variants, 2);

TEST_P(Memory, StaysFlatOverTenMillionLaunchesWithNoSync) {
  constexpr std::size_t rounds = 1000;
  const std::ptrdiff_t before = bytes_held;
  std::size_t calls = 0;
  Launch last;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (int i = 0; i < 10'000; ++i) last = tasks().launch(1, [&](std::size_t) { ++calls; }, {.after = {last}});
    tasks().wait(last);
  }
  EXPECT_EQ(calls, rounds * 10'000);
  EXPECT_LT(bytes_held - before, 8 << 20);
}

TEST_P(Memory, StaysFlatWhenATaskLaunchesAndWaitsWithNoThreadFree) {
  std::atomic<bool> finished{false};
  std::ptrdiff_t growth = 0;
  const Launch looper = tasks().launch(1, [&](std::size_t) {
    const std::ptrdiff_t before = bytes_held;
    for (std::size_t i = 0; i < 500'000; ++i) tasks().wait(tasks().launch(1, nothing));
    growth = bytes_held - before;
    finished = true;
  });
  if (variant() != Variant::serial) await([&] { return finished.load(); });
  tasks().wait(looper);
  EXPECT_LT(growth, 256 << 10);
}

TEST_P(Memory, StaysFlatWhenOneThreadMakesGroupsAndAnotherEndsThem) {
  const std::ptrdiff_t before = bytes_held;
  for (int round = 0; round < 200; ++round) {
    const Event gate = tasks().event();
    for (int i = 0; i < 200; ++i) tasks().group([&] { tasks().launch(1, nothing, {.after = {gate}}); });
    std::jthread([&] {
      gate.set();
      tasks().sync();
    }).join();
  }
  EXPECT_LT(bytes_held - before, 2 << 20);
}

TEST_P(Memory, FollowsTheLongestBacklog) {
  constexpr std::ptrdiff_t count = 10'000;
  const std::ptrdiff_t before = bytes_held;
  const Event gate = tasks().event();
  std::atomic<std::ptrdiff_t> calls{0};
  for (std::ptrdiff_t i = 0; i < count; ++i) tasks().launch(1, [&](std::size_t) { ++calls; }, {.after = {gate}});
  gate.set();
  if (variant() != Variant::serial) await([&] { return calls == count; });
  tasks().sync();
  EXPECT_LT((bytes_held - before) / count, 400);
}

TEST_P(Memory, APendingLaunchTakesAtMost256Bytes) {
  const std::ptrdiff_t before = bytes_held;
  const std::size_t count = detail::nodes_in_pool() + 100'000;
  const std::size_t reused = detail::nodes_in_pool();
  const Event gate = tasks().event();
  Launch last = gate;
  for (std::size_t i = 0; i < count; ++i) {
    last =
        tasks().launch(1, [a = i, b = i, c = i](std::size_t) { return a + b + c; }, {.name = "small", .after = {last}});
  }
  EXPECT_LE(static_cast<std::size_t>(bytes_held - before) / (count - reused), 256);
  gate.set();
}

/// `spawn` allocates for every thread that it starts.
class Allocations : public SystemTest {
 protected:
  /// The watchdog allocates at each look, and on a slow machine every stretch would have one.
  Allocations() {
    Options unwatched = options();
    unwatched.stall_after = std::chrono::seconds(0);
    restart(unwatched);
  }

  /// Pools still grow when the threads meet in a new way, so this looks for one quiet stretch.
  static std::size_t fewest_in_100(const std::function<void()>& action) {
    std::size_t fewest = SIZE_MAX;
    for (int attempt = 0; attempt < 20 && fewest != 0; ++attempt) {
      const std::size_t before = allocations;
      for (int i = 0; i < 100; ++i) action();
      fewest = std::min(fewest, allocations - before);
    }
    return fewest;
  }
};
WEFT_RUN_UNDER(Allocations, (std::array{Variant::serial, Variant::spin, Variant::sleep}), 2);

TEST_P(Allocations, NoneInABlockingRun) {
  EXPECT_EQ(fewest_in_100([&] { tasks().run(64, nothing); }), 0);
}

TEST_P(Allocations, NoneInJoinsAndNestedRuns) {
  const auto nested = [&] { tasks().run(100, [&](std::size_t) { tasks().join([] {}, [] { return 1; }); }); };
  EXPECT_EQ(fewest_in_100([&] { tasks().join(nested, nested); }), 0);
}

TEST_P(Allocations, NoneInAReplay) {
  StandInGpu gpu(tasks());
  const Graph graph = tasks().record([&] {
    Dependencies wide;
    const std::array<int, 100> large{};
    for (int i = 0; i < 8; ++i) {
      wide.push_back(tasks().launch(4, [large](std::size_t j) { return large.at(j); }, {.name = std::string(99, 'n')}));
    }
    const Launch device = gpu.kernel([] {}, {.after = {gpu.kernel([] {}, {.after = wide})}});
    wide.push_back(device);
    tasks().launch(1, nothing, {.after = wide});
  });
  EXPECT_EQ(fewest_in_100([&] { tasks().wait(tasks().replay(graph)); }), 0);
  EXPECT_EQ(fewest_in_100([&] {
              tasks().replay(graph);
              tasks().replay(graph);
              tasks().sync();
            }),
            0);
}

class ThreadLimit : public ::testing::Test {
 protected:
  void TearDown() override { threads_allowed = PTRDIFF_MAX; }
};

TEST_F(ThreadLimit, StopsAPoolWithAClearError) {
  for (const Variant variant : pool_variants) {
    threads_allowed = 3;
    EXPECT_THAT(thrown<std::system_error>([&] { const TaskSystem tasks({.variant = variant, .threads = 64}); }),
                HasSubstr("would start only 3 of 63 worker threads"));
  }
}

TEST_F(ThreadLimit, LeavesSpawnItsCallers) {
  LogBook log_book;
  TaskSystem tasks({.variant = Variant::spawn, .threads = 64, .log_callback = log_book.callback()});
  threads_allowed = 3;
  std::atomic<int> calls{0};
  for (int i = 0; i < 10; ++i) tasks.launch(100, [&](std::size_t) { ++calls; });
  tasks.sync();
  EXPECT_EQ(calls, 1000);
  EXPECT_THAT(log_book.take(), HasSubstr("would not start thread"));
}

}  // namespace
}  // namespace weft::testing

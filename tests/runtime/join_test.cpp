#include "runtime/fixture.hpp"

#include <functional>
#include <memory>

namespace weft::testing {
namespace {

std::uint64_t fibonacci(TaskSystem& tasks, int n) {
  if (n < 2) return n;
  const auto [a, b] = tasks.join([&] { return fibonacci(tasks, n - 1); }, [&] { return fibonacci(tasks, n - 2); });
  return a + b;
}

/// Runs each test's joins outside any task, and inside one, where they take a shorter way.
class Joins : public SystemTest {
 protected:
  void outside_and_inside(const std::function<void()>& test) {
    test();
    tasks().run(1, [&](std::size_t) { test(); });
  }
};
WEFT_RUN_UNDER(Joins, all_variants, 1, 2, 8);

TEST_P(Joins, Recurse) { EXPECT_EQ(fibonacci(tasks(), sanitized ? 15 : 20), sanitized ? 610 : 6765); }

TEST_P(Joins, ReturnEachResultInOrder) {
  outside_and_inside([&] {
    int written = 0;
    const auto [number, none, owned] =
        tasks().join([] { return 1; }, [&] { written = 2; }, [] { return std::make_unique<int>(3); });
    static_assert(std::is_same_v<decltype(none), const std::monostate>);
    EXPECT_THAT((std::array{number, written, *owned}), ElementsAre(1, 2, 3));
    const auto is = [](int value) { return [value] { return value; }; };
    EXPECT_EQ(tasks().join(is(1), is(2), is(3), is(4), is(5), is(6), is(7), is(8), is(9)),
              std::tuple(1, 2, 3, 4, 5, 6, 7, 8, 9));
  });
}

TEST_P(Joins, RethrowFromAnyPartOnceTheStartedOnesHaveEnded) {
  outside_and_inside([&] {
    for (int round = 0; round < 60; ++round) {
      std::atomic<int> inside{0};
      const auto part = [&](int number) {
        return [&, number] {
          if (number == round % 3) throw Boom(std::to_string(number));
          ++inside;
          std::this_thread::yield();
          --inside;
        };
      };
      EXPECT_EQ(thrown<Boom>([&] { tasks().join(part(0), part(1), part(2)); }), std::to_string(round % 3));
      EXPECT_EQ(inside, 0);
    }
    EXPECT_EQ(fibonacci(tasks(), 10), 55);
  });
}

TEST_P(Joins, WaitForTheirPredecessors) {
  outside_and_inside([&] {
    int value = 0;
    const Launch write = tasks().launch(1, [&](std::size_t) { value = 4; });
    const auto read = [&] { return value; };
    EXPECT_EQ(tasks().join(read, read, {.after = {write}}), std::tuple(4, 4));
  });
}

TEST_P(Joins, AreRefusedInARecording) {
  outside_and_inside([&] {
    const auto build = [&] { tasks().join([] {}, [] {}); };
    EXPECT_THAT(thrown<std::logic_error>([&] { static_cast<void>(tasks().record(build)); }),
                HasSubstr("cannot be recorded"));
  });
}

TEST_P(Joins, RunNothingUnrelatedWhileTheyWait) {
  static thread_local std::size_t mine = 0;
  std::mutex mutex;
  std::atomic<int> clobbered{0};
  const auto outer = [&](std::size_t i) {
    mine = i;
    const std::scoped_lock lock(mutex);
    tasks().join([&] { fibonacci(tasks(), 8); }, [] { std::this_thread::yield(); });
    if (mine != i) ++clobbered;
  };
  tasks().launch(50, outer);
  tasks().run(50, outer);
  tasks().sync();
  EXPECT_EQ(clobbered, 0);
}

TEST_P(Joins, PassWhatTheyLaunchToSync) {
  std::atomic<int> calls{0};
  const auto launch = [&] { tasks().launch(3, [&](std::size_t) { ++calls; }); };
  tasks().launch(4, [&](std::size_t) { tasks().join(launch, launch); });
  tasks().sync();
  EXPECT_EQ(calls, 24);
}

class SharedJoins : public Joins {
 protected:
  /// Returns once `count` threads are here.
  void meet(std::size_t count) {
    const std::size_t round = arrived_++ / count;
    await([&] { return arrived_ / count > round; });
    ++meetings;
  }

  std::atomic<std::size_t> meetings{0};

 private:
  std::atomic<std::size_t> arrived_{0};
};
WEFT_RUN_UNDER(SharedJoins, threaded_variants, 2, 8);

TEST_P(SharedJoins, RunTwoLongHalvesSideBySideAtAnyDepth) {
  const auto half = [&] { meet(2); };
  const std::function<void(int)> descend = [&](int depth) {
    depth == 0 ? tasks().join(half, half) : tasks().join([&] { descend(depth - 1); }, [] {});
  };
  for (const int depth : {0, 1, 200}) descend(depth);
  EXPECT_EQ(meetings, 6);
}

TEST_P(SharedJoins, BringEveryThreadToWork) {
  const std::function<void(std::size_t)> split = [&](std::size_t leaves) {
    if (leaves == 1) return meet(threads());
    tasks().join([&] { split(leaves / 2); }, [&] { split(leaves / 2); });
  };
  outside_and_inside([&] { split(threads()); });
  EXPECT_EQ(meetings, 2 * threads());
}

// With two threads, only the joiner is left to take the thief's other half.
TEST_P(SharedJoins, StealFromTheirThief) {
  std::atomic<bool> is_stolen{false};
  const auto half = [&] { meet(2); };
  tasks().join([&] { await([&] { return is_stolen.load(); }); },
               [&] {
                 is_stolen = true;
                 tasks().join(half, half);
               });
  EXPECT_EQ(meetings, 2);
}

}  // namespace
}  // namespace weft::testing

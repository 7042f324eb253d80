#include "runtime/fixture.hpp"

#include <deque>
#include <functional>

namespace weft::testing {
namespace {

class Waits : public SystemTest {};
WEFT_RUN_UNDER(Waits, all_variants, 1, 2, 8);

TEST_P(Waits, NestFiftyDeep) {
  int deepest = 0;
  std::function<void(int)> descend = [&](int depth) {
    deepest = depth;
    if (depth < 50) tasks().wait(tasks().launch(1, [&, depth](std::size_t) { descend(depth + 1); }));
  };
  descend(0);
  EXPECT_EQ(deepest, 50);
}

TEST_P(Waits, LetATaskHoldAMutexAcrossANestedRun) {
  std::mutex mutex;
  std::atomic<int> inner{0};
  const auto outer = [&](std::size_t) {
    const std::scoped_lock lock(mutex);
    tasks().run(16, [&](std::size_t) { ++inner; });
    tasks().wait(tasks().launch(2, [&](std::size_t) { ++inner; }, {.after = {tasks().launch(3, nothing)}}));
  };
  tasks().run(64, outer);
  for (int i = 0; i < 64; ++i) tasks().launch(1, outer);
  tasks().sync();
  EXPECT_EQ(inner, 2 * 64 * 18);
}

TEST_P(Waits, LeaveThreadLocalsAlone) {
  static thread_local std::size_t mine = 0;
  std::atomic<int> clobbered{0};
  tasks().run(200, [&](std::size_t i) {
    mine = i;
    tasks().run(8, [](std::size_t) { std::this_thread::yield(); });
    if (mine != i) ++clobbered;
  });
  EXPECT_EQ(clobbered, 0);
}

TEST_P(Waits, DoNotStackUnrelatedTasks) {
  static thread_local int depth = 0;
  const std::size_t count = scaled(variant() == Variant::spawn && threads() > 2 ? 10'000 : 100'000);
  std::atomic<std::size_t> inner{0};
  std::atomic<bool> stacked{false};
  for (std::size_t i = 0; i < count / 100; ++i) {
    tasks().launch(100, [&](std::size_t) {
      if (++depth > 1) stacked = true;
      tasks().wait(tasks().launch(2, [&](std::size_t) { ++inner; }));
      --depth;
    });
  }
  tasks().sync();
  EXPECT_FALSE(stacked);
  EXPECT_EQ(inner, 2 * count);
}

TEST_P(Waits, ReturnWhileAnUnrelatedLaunchBlocks) {
  std::atomic<bool> returned{false};
  for (std::size_t i = 0; i < threads() + 1; ++i) {
    tasks().launch(2, [&](std::size_t) { await([&] { return returned.load(); }); });
  }
  const Launch first = tasks().launch(3, nothing);
  const Launch second = tasks().launch(3, nothing, {.after = {first}});
  tasks().wait(second);
  tasks().run(5, nothing);
  returned = true;
  tasks().sync();
  EXPECT_EQ(second.status(), Status::done);
}

TEST_P(Waits, ForALargeGroupRunWhatItNeedsAndNothingBeside) {
  std::atomic<bool> returned{false};
  const auto block = [&] {
    for (std::size_t i = 0; i < threads() + 1; ++i) {
      tasks().launch(1, [&](std::size_t) { await([&] { return returned.load(); }); });
    }
  };
  block();
  const Launch outside = tasks().launch(1, nothing);
  block();
  std::atomic<int> calls{0};
  const Launch group = tasks().group([&] {
    for (int i = 0; i < 200; ++i)
      tasks().launch(1, [&](std::size_t) { ++calls; }, {.after = {i < 9 ? outside : Launch()}});
  });
  tasks().wait(group);
  EXPECT_EQ(calls, 200);
  returned = true;
  tasks().sync();
}

TEST_P(Waits, ForALargeGroupAreWokenForMembersThatNobodyElseCanRun) {
  const Event gate = tasks().event();
  std::atomic<int> calls{0};
  const Launch group = tasks().group([&] {
    for (int i = 0; i < 200; ++i) tasks().launch(1, [&](std::size_t) { ++calls; }, {.after = {gate}});
  });
  const std::jthread setter([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    gate.set();
  });
  tasks().run(threads(), [&](std::size_t) { tasks().wait(group); });
  EXPECT_EQ(calls, 200);
}

TEST_P(Waits, ForAGroupAreNotKeptFromAMemberByAChainThatGrows) {
  std::deque<Errand> errands;
  while (variant() != Variant::serial && errands.size() + 1 < threads()) errands.emplace_back(tasks());
  for (const int others : {0, 200}) {
    std::atomic<bool> is_done{false};
    std::mutex mutex;
    Launch last;
    const std::function<void(std::size_t)> poll = [&](std::size_t) {
      const std::scoped_lock lock(mutex);
      if (!is_done) last = tasks().launch(1, poll, {.after = {last}});
    };
    const Launch group = tasks().group([&] {
      poll(0);
      tasks().launch(1, [&](std::size_t) { is_done = true; });
      for (int i = 0; i < others; ++i) tasks().launch(1, nothing);
      poll(0);
    });
    tasks().wait(group);
    EXPECT_EQ(last.status(), Status::done);
  }
}

TEST_P(Waits, AreWokenForPrerequisitesThatNobodyElseCanRun) {
  // Every thread ends up inside a wait, so only those waits can run what the event releases.
  const Event gate = tasks().event();
  std::atomic<std::size_t> waiting{0};
  int value = 0;
  const Launch first = tasks().launch(1, [&](std::size_t) { value = 1; }, {.after = {gate}});
  const Launch second = tasks().launch(1, [&](std::size_t) { value *= 7; }, {.after = {first}});
  const std::jthread setter([&] {
    await([&] { return waiting == (variant() == Variant::serial ? 1 : threads()); });
    gate.set();
  });
  tasks().run(threads(), [&](std::size_t) {
    ++waiting;
    tasks().wait(second);
  });
  EXPECT_EQ(value, 7);
}

// The first waits all go into tasks that block, and the last, which had left the prerequisites to them, must take over.
TEST_P(Waits, TakeOverFromACrowdThatHasGoneIntoTasks) {
  const std::size_t waiters = 2 * threads() + 4;
  const std::size_t runners = waiters + (variant() == Variant::serial ? 0 : std::max<std::size_t>(threads(), 2) - 1);
  const Event gate = tasks().event();
  std::atomic<std::size_t> arrived{0};
  Dependencies all;
  for (std::size_t i = 0; i < runners; ++i) {
    const auto meet = [&](std::size_t) {
      ++arrived;
      await([&] { return arrived == runners; });
    };
    all.push_back(tasks().launch(1, meet, {.after = {gate}}));
  }
  const Launch last = tasks().launch(0, nothing, {.after = all});
  std::atomic<std::size_t> waiting{0};
  std::vector<std::jthread> running(waiters);
  for (std::jthread& waiter : running) {
    waiter = std::jthread([&] {
      ++waiting;
      tasks().wait(last);
    });
  }
  await([&] { return waiting == waiters; });
  gate.set();
  running.clear();
  EXPECT_EQ(arrived, runners);
}

TEST_P(Waits, ReachAnEventThatAnotherLaunchSets) {
  const Event event = tasks().event();
  tasks().launch(1, [=](std::size_t) { event.set(); });
  tasks().wait(event);
  EXPECT_EQ(event.status(), Status::done);
}

TEST_P(Waits, OutliveTheThreadThatLaunched) {
  std::atomic<int> calls{0};
  for (int round = 0; round < 20; ++round) {
    Launch last;
    std::jthread([&] {
      for (int i = 0; i < 10; ++i) last = tasks().launch(3, [&](std::size_t) { ++calls; }, {.after = {last}});
    }).join();
    tasks().wait(last);
  }
  EXPECT_EQ(calls, 600);
}

TEST_P(Waits, SyncCoversWhatTasksLaunchAndNoLoneEvent) {
  const Event never = tasks().event();
  std::atomic<int> leaves{0};
  std::function<void(int)> branch = [&](int depth) {
    if (depth == 0) {
      ++leaves;
    } else {
      tasks().launch(2, [&, depth](std::size_t) { branch(depth - 1); });
    }
  };
  tasks().run(2, [&](std::size_t) { branch(7); });
  tasks().sync();
  EXPECT_EQ(leaves, 256);
  EXPECT_EQ(never.status(), Status::pending);
}

TEST_P(Waits, SyncIsNotHeldUpByLaterLaunches) {
  const Event later_gate = tasks().event();
  const Event later_exists = tasks().event();
  std::atomic<bool> is_syncing{false};
  const std::thread::id caller = std::this_thread::get_id();
  // Only the sync can bring a task onto this thread, which shows the other thread that it has begun.
  for (std::size_t i = 0; i < 4 * threads(); ++i) {
    tasks().launch(1, [&](std::size_t) {
      if (std::this_thread::get_id() == caller) is_syncing = true;
      await([&] { return is_syncing.load(); });
    });
  }
  tasks().launch(1, nothing, {.after = {later_exists}});
  Launch later;
  std::jthread other([&] {
    await([&] { return is_syncing.load(); });
    later = tasks().launch(1, nothing, {.after = {later_gate}});
    later_exists.set();
  });
  tasks().sync();
  other.join();
  EXPECT_EQ(later.status(), Status::pending);
  later_gate.set();
}

TEST_P(Waits, SyncFromFourThreadsAtOnce) {
  std::atomic<int> missing{0};
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 50; ++round) {
        std::vector<int> values(6);
        tasks().launch(3, [&](std::size_t i) { tasks().launch(2, [&, i](std::size_t j) { values[2 * i + j] = 1; }); });
        tasks().sync();
        missing += static_cast<int>(std::ranges::count(values, 0));
      }
    });
  }
  callers.clear();
  EXPECT_EQ(missing, 0);
}

TEST_P(Waits, WorkAcrossTwoSystems) {
  TaskSystem other(options());
  std::atomic<int> calls{0};
  tasks().run(4, [&](std::size_t) {
    other.wait(other.launch(4, [&](std::size_t) { tasks().run(4, [&](std::size_t) { ++calls; }); }));
  });
  EXPECT_EQ(calls, 64);
}

}  // namespace
}  // namespace weft::testing

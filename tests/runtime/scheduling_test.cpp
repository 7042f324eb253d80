// Which thread runs ready work, and in what order.

#include "runtime/fixture.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace weft::testing {
namespace {

class OneThread : public SystemTest {};
WEFT_RUN_UNDER(OneThread, all_variants, 1);

TEST_P(OneThread, KeepsABlockingRunOnItsCaller) {
  std::set<std::thread::id> ids;
  const Launch before = tasks().launch(1, nothing);
  tasks().run(1000, [&](std::size_t) { ids.insert(std::this_thread::get_id()); }, {.after = {before}});
  EXPECT_THAT(ids, ElementsAre(std::this_thread::get_id()));
}

class Threaded : public SystemTest {};
WEFT_RUN_UNDER(Threaded, threaded_variants, 1, 2, 8);

TEST_P(Threaded, ProgressWithNobodyWaiting) {
  Launch last;
  for (std::size_t i = 0; i < 100; ++i) last = tasks().launch(i % 7, nothing, {.after = {last}});
  await([&] { return last.status() != Status::pending; });
  EXPECT_EQ(last.status(), Status::done);
}

TEST_P(Threaded, LetAChainedTaskBeCancelledWhileItRuns) {
  const Event gate = tasks().event();
  std::atomic<bool> is_running{false};
  const auto hold = [&](std::size_t) {
    is_running = true;
    await([&] { return !is_running; });
  };
  const Launch second = tasks().launch(1, hold, {.after = {tasks().launch(1, nothing, {.after = {gate}})}});
  gate.set();
  await([&] { return is_running.load(); });
  tasks().cancel(second);
  const Launch third = tasks().launch(1, nothing, {.after = {second}});
  EXPECT_EQ(second.status(), Status::pending);
  is_running = false;
  EXPECT_THROW(tasks().wait(third), Cancelled);
  EXPECT_EQ(second.status(), Status::cancelled);
}

TEST_P(Threaded, LeaveNoCrowdOfExitingThreads) {
  if (options().executor) GTEST_SKIP() << "a host's threads never exit, and any of them may take a job";
  static std::atomic<std::size_t> alive{0};
  struct Presence {
    Presence() { ++alive; }
    ~Presence() {
      std::this_thread::sleep_for(std::chrono::microseconds(500));  // Exiting is slower than starting.
      --alive;
    }
  };
  std::atomic<std::size_t> calls{0};
  std::atomic<bool> crowded{false};
  for (int i = 0; i < 200; ++i) {
    tasks().launch(1, [&](std::size_t) {
      thread_local const Presence presence;
      if (alive > threads() + 1) crowded = true;
      ++calls;
    });
  }
  await([&] { return calls == 200; });
  EXPECT_FALSE(crowded);
}

TEST_P(Threaded, RunOtherWorkBesideChainsThatNeverEnd) {
  std::atomic<bool> stop{false};
  std::mutex mutex;
  std::vector<Launch> newest(threads());
  std::function<void(std::size_t)> extend = [&](std::size_t chain) {
    const std::scoped_lock lock(mutex);
    if (!stop)
      newest[chain] = tasks().launch(1, [&, chain](std::size_t) { extend(chain); }, {.after = {newest[chain]}});
  };
  for (std::size_t chain = 0; chain < threads(); ++chain) extend(chain);
  const Launch stopper = tasks().launch(1, [&](std::size_t) { stop = true; });
  await([&] { return stopper.status() == Status::done; });
  tasks().sync();
  EXPECT_TRUE(stop);
}

TEST_P(Threaded, BringEveryThreadToWork) {
  std::atomic<std::size_t> arrived{0};
  const auto meet = [&](std::size_t) {
    const std::size_t round = arrived++ / threads();
    await([&] { return arrived / threads() > round; });
  };
  tasks().run(threads(), meet);
  tasks().wait(tasks().launch(threads(), meet));
  for (std::size_t i = 0; i < threads(); ++i) tasks().launch(1, meet);
  tasks().sync();
  Dependencies each;
  const Event gate = tasks().event();
  for (std::size_t i = 0; i < threads(); ++i) each.push_back(tasks().launch(1, meet, {.after = {gate}}));
  gate.set();
  tasks().wait(tasks().launch(0, nothing, {.after = each}));
  EXPECT_EQ(arrived, 4 * threads());
}

class Stealing : public SystemTest {};
WEFT_RUN_UNDER(Stealing, threaded_variants, 2, 8);

TEST_P(Stealing, FinishesTheSliceOfAThreadThatIsStuck) {
  constexpr std::size_t count = 100;
  std::atomic<std::size_t> done{0};
  tasks().run(count, [&](std::size_t i) {
    if (i == 0) await([&] { return done == count - 1; });
    ++done;
  });
  EXPECT_EQ(done, count);
}

TEST_P(Stealing, RunsEachTaskOnceWhileAWorkerComesAndGoes) {
  constexpr int launches = 100;
  std::vector<int> calls(64);
  const auto run_short_launches = [&] {
    for (int i = 0; i < launches; ++i) tasks().run(calls.size() - i % 2, [&](std::size_t task) { ++calls[task]; });
  };
  for (int round = 0; round < 5; ++round) {
    Errand errand(tasks());
    run_short_launches();
    errand.end();
    run_short_launches();
  }
  EXPECT_EQ(calls.back(), 5 * launches);
  calls.pop_back();
  EXPECT_THAT(calls, Each(10 * launches));
}

TEST(Serial, RunsInLaunchOrderOnTheThreadThatWaits) {
  TaskSystem tasks({.variant = Variant::serial, .threads = 8});
  std::vector<int> order;
  const auto note = [&](int id) { return [&order, id](std::size_t) { order.push_back(id); }; };
  const Launch a = tasks.launch(1, note(0));
  const Launch b = tasks.launch(2, note(1));
  const Launch c = tasks.launch(1, note(2), {.after = {a}});
  tasks.launch(1, note(3));
  const Launch e = tasks.launch(1, note(4), {.after = {c, b}});
  tasks.launch(1, note(5));
  EXPECT_TRUE(order.empty());
  tasks.wait(e);
  EXPECT_THAT(order, ElementsAre(0, 1, 1, 2, 4));
  tasks.sync();
  EXPECT_THAT(order, ElementsAre(0, 1, 1, 2, 4, 3, 5));
}

/// One worker, and a caller that never helps, so that the order of starts is known.
class Priorities : public SystemTest {};
WEFT_RUN_UNDER(Priorities, threaded_variants, 2);

TEST_P(Priorities, OrderWhatIsQueued) {
  std::atomic<bool> started{false};
  std::atomic<bool> go{false};
  tasks().launch(1, [&](std::size_t) {
    started = true;
    await([&] { return go.load(); });
  });
  await([&] { return started.load(); });
  std::vector<Priority> order;
  std::vector<Launch> all;
  for (int i = 0; i < 600; ++i) {
    const auto priority = static_cast<Priority>(2 - i % 3);
    all.push_back(
        tasks().launch(1 + i % 2, [&, priority](std::size_t) { order.push_back(priority); }, {.priority = priority}));
  }
  const Launch join = tasks().launch(0, nothing, {.after = all});
  go = true;
  await([&] { return join.status() == Status::done; });
  EXPECT_EQ(order.size(), 900);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

TEST_P(Priorities, InterruptARunningLaunchAtItsNextChunk) {
  for (const auto& [running, urgent] :
       {std::pair{Priority::normal, Priority::high}, {Priority::low, Priority::normal}}) {
    std::size_t done = 0;
    std::size_t done_at_urgent = 0;
    const Launch bulk =
        tasks().launch(100,
                       [&, priority = urgent](std::size_t) {
                         if (++done == 10)
                           tasks().launch(1, [&](std::size_t) { done_at_urgent = done; }, {.priority = priority});
                       },
                       {.priority = running});
    await([&] { return bulk.status() == Status::done; });
    tasks().sync();
    EXPECT_EQ(done_at_urgent, 10);
  }
}

TEST_P(Priorities, DecideWhichSuccessorRunsNext) {
  const Event gate = tasks().event();
  const Launch first = tasks().launch(1, nothing, {.after = {gate}});
  std::vector<Priority> order;
  Dependencies all;
  for (const Priority priority : {Priority::low, Priority::normal, Priority::high}) {
    const auto note = [&, priority](std::size_t) { order.push_back(priority); };
    all.push_back(tasks().launch(1, note, {.after = {first}, .priority = priority}));
  }
  const Launch last = tasks().launch(0, nothing, {.after = all});
  gate.set();
  await([&] { return last.status() == Status::done; });
  EXPECT_THAT(order, ElementsAre(Priority::high, Priority::normal, Priority::low));
}

TEST_P(Priorities, InterruptAChain) {
  const Event gate = tasks().event();
  int done = 0;
  int done_at_urgent = 0;
  Launch last = gate;
  for (int i = 0; i < 100; ++i) {
    last =
        tasks().launch(1,
                       [&](std::size_t) {
                         if (++done == 10)
                           tasks().launch(1, [&](std::size_t) { done_at_urgent = done; }, {.priority = Priority::high});
                       },
                       {.after = {last}});
  }
  gate.set();
  await([&] { return last.status() == Status::done; });
  tasks().sync();
  EXPECT_EQ(done_at_urgent, 10);
}

}  // namespace
}  // namespace weft::testing

#include "runtime/fixture.hpp"

#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <set>

namespace weft::testing {
namespace {

class Launches : public SystemTest {};
WEFT_RUN_UNDER(Launches, all_variants, 1, 2, 8);

TEST_P(Launches, RunEachIndexOnce) {
  for (const std::size_t count : {0UL, 1UL, threads() - 1, threads(), threads() + 1, 64UL, 1025UL, 100'003UL}) {
    std::vector<int> calls(count);
    const auto call = [&](std::size_t i) { ++calls.at(i); };
    tasks().run(count, call);
    EXPECT_THAT(calls, Each(1)) << count;
    tasks().wait(tasks().launch(count, call));
    EXPECT_THAT(calls, Each(2)) << count;
  }
}

TEST_P(Launches, ComputeWhatASerialLoopDoesOnARandomGraph) {
  constexpr std::size_t count = 400;
  constexpr std::size_t width = 5;
  std::mt19937 random(7);
  std::vector<std::vector<std::size_t>> inputs(count);
  using Rows = std::vector<std::array<std::uint64_t, width>>;
  const auto compute = [&](Rows& rows, std::size_t row, std::size_t column) {
    std::uint64_t value = row + column;
    for (const std::size_t input : inputs[row])
      value = value * 31 + std::reduce(rows[input].begin(), rows[input].end());
    rows[row][column] = value;
  };
  Rows expected(count);
  Rows actual(count);
  std::vector<Launch> launches;
  for (std::size_t row = 0; row < count; ++row) {
    std::vector<Launch> after;
    for (std::size_t edges = row == 0 ? 0 : random() % 9; edges != 0; --edges) {
      after.push_back(launches[inputs[row].emplace_back(row - 1 - random() % std::min<std::size_t>(row, 30))]);
    }
    for (std::size_t column = 0; column < width; ++column) compute(expected, row, column);
    launches.push_back(tasks().launch(width, [&, row](std::size_t i) { compute(actual, row, i); }, {.after = after}));
  }
  tasks().sync();
  EXPECT_EQ(actual, expected);
}

TEST_P(Launches, WithNoTasksStillOrderTheirDependents) {
  int value = 0;
  int seen = 0;
  const Event gate = tasks().event();
  const Launch write = tasks().launch(1, [&](std::size_t) { value = 5; }, {.after = {gate}});
  const Launch empty = tasks().launch(0, explode, {.after = {write}});
  const Launch read = tasks().launch(1, [&](std::size_t) { seen = value; }, {.after = {empty}});
  EXPECT_EQ(empty.status(), Status::pending);
  gate.set();
  tasks().wait(read);
  EXPECT_EQ(seen, 5);
  EXPECT_EQ(empty.status(), Status::done);
}

TEST_P(Launches, AcceptFinishedRepeatedAndEmptyHandles) {
  const Launch finished = tasks().launch(1, nothing);
  tasks().wait(finished);
  const Event gate = tasks().event();
  const Launch last = tasks().launch(1, nothing, {.after = {finished, gate, gate, Launch(), finished, gate}});
  gate.set();
  gate.set();
  tasks().wait(last);
  tasks().wait(Launch());
  EXPECT_EQ(last.status(), Status::done);
  EXPECT_EQ(Launch().status(), Status::done);
}

TEST_P(Launches, RefuseHandlesOfAnotherSystem) {
  TaskSystem other({.variant = Variant::serial});
  const Launch foreign = other.launch(1, nothing);
  EXPECT_THROW(tasks().launch(1, explode, {.after = {foreign}}), std::invalid_argument);
  EXPECT_THROW(tasks().run(1, explode, {.after = {foreign}}), std::invalid_argument);
  EXPECT_THROW(tasks().wait(foreign), std::invalid_argument);
  EXPECT_THROW(tasks().cancel(foreign), std::invalid_argument);
  EXPECT_THROW(Event().set(), std::logic_error);
  EXPECT_THROW(tasks().event().fail(std::exception_ptr()), std::invalid_argument);
}

TEST_P(Launches, NeverRunInsideLaunchOrSet) {
  static thread_local bool inside = false;
  std::atomic<int> ran_inside{0};
  const auto task = [&](std::size_t) { ran_inside += inside ? 1 : 0; };
  const Event gate = tasks().event();
  inside = true;
  for (int i = 0; i < 50; ++i) tasks().launch(3, task, {.after = {i % 2 == 0 ? Launch() : Launch(gate)}});
  gate.set();
  inside = false;
  tasks().sync();
  EXPECT_EQ(ran_inside, 0);
}

TEST_P(Launches, RunWaitsForItsDependencies) {
  int value = 0;
  const Launch write = tasks().launch(1, [&](std::size_t) { value = 3; });
  std::array<int, 9> seen{};
  tasks().run(seen.size(), [&](std::size_t i) { seen.at(i) = value; }, {.name = "read", .after = {write}});
  EXPECT_THAT(seen, Each(3));
}

TEST_P(Launches, AnEventWithDependenciesNeedsBoth) {
  const Event first = tasks().event();
  const Event second = tasks().event({.after = {first}});
  second.set();
  EXPECT_EQ(second.status(), Status::pending);
  first.set();
  EXPECT_EQ(second.status(), Status::done);
}

TEST_P(Launches, KeepClosuresOfEverySizeAndDestroyThemBeforeTheyEnd) {
  struct alignas(256) Aligned {
    std::array<int, 100> values{};
  };
  const auto token = std::make_shared<int>(0);
  std::atomic<int> sum{0};
  const Event gate = tasks().event();
  const std::vector<Launch> launches{
      tasks().launch(2, [&sum, token, owned = std::make_unique<int>(1)](std::size_t) { sum += *owned; },
                     {.after = {gate}}),
      tasks().launch(2,
                     [&sum, token, large = Aligned{{10}}](std::size_t) {
                       sum += reinterpret_cast<std::uintptr_t>(&large) % alignof(Aligned) == 0 ? large.values[0] : 0;
                     },
                     {.name = std::string(300, 'n'), .after = {gate, gate, gate, gate, gate}}),
      tasks().launch(0, [token](std::size_t) {}, {.after = {gate}})};
  EXPECT_EQ(token.use_count(), 4);
  gate.set();
  for (const Launch& launch : launches) tasks().wait(launch);
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(sum, 22);
}

TEST_P(Launches, AddNothingWhenTheClosureCannotBeCopied) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw Boom(); }
    void operator()(std::size_t /*index*/) const {}
  };
  const Uncopyable body;
  EXPECT_THROW(tasks().launch(1, body), Boom);
  EXPECT_NO_THROW(tasks().sync());
}

TEST_P(Launches, NeverUseMoreThreadsThanAsked) {
  std::atomic<std::size_t> inside{0};
  std::atomic<bool> too_many{false};
  const std::size_t most = variant() == Variant::serial ? 1 : std::max<std::size_t>(threads(), 2);
  for (int i = 0; i < 30; ++i) {
    tasks().launch(20, [&](std::size_t) {
      if (++inside > most) too_many = true;
      std::this_thread::yield();
      --inside;
    });
  }
  tasks().sync();
  EXPECT_FALSE(too_many);
}

TEST_P(Launches, GiveEachThreadAValueOfItsOwn) {
  PerThread<std::uint64_t> sums;
  PerThread<std::vector<std::size_t>> lists([] { return std::vector<std::size_t>{0}; });
  for (int round = 0; round < 4; ++round) {
    tasks().launch(1000, [&](std::size_t i) {
      sums.local() += i;
      lists.local().push_back(i);
    });
  }
  tasks().sync();
  EXPECT_EQ(sums.combine(std::uint64_t{0}, std::plus<>()), 4 * 499'500);
  EXPECT_EQ(lists.combine(0UL, [](std::size_t sum, const auto& list) { return sum + list.size() - 1; }), 4000);
  sums.clear();
  EXPECT_EQ(sums.local(), 0);
}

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

TEST_P(Threaded, LeaveNoCrowdOfExitingThreads) {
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

// The cost of a wait follows its work, not what else is going on. These count the runtime's steps, and time nothing.

#include "execution/core.hpp"
#include "platform/step_count.hpp"
#include "runtime/fixture.hpp"

#include <functional>

namespace weft::testing {
namespace {

/// The steps that the calling thread takes in `action`.
std::uint64_t steps_in(const std::function<void()>& action) {
  const std::uint64_t before = detail::search_steps;
  action();
  return detail::search_steps - before;
}

class Cost : public SystemTest {
 protected:
  /// Returns once so many threads have given up spinning in a wait.
  void await_sleepers(std::size_t count) {
    await([&] {
      std::size_t asleep = 0;
      for (const detail::Lane* lane : detail::Handles::core(tasks())->lanes.all()) {
        asleep += lane->frames.top().awaited != nullptr && lane->sleeper.latch.may_sleep ? 1 : 0;
      }
      return asleep == count;
    });
  }

  /// Of `waiters` threads that each wait for one of the last `spread` launches of a chain.
  std::uint64_t steps_of_waiters(std::size_t waiters, std::size_t spread) {
    const Event gate = tasks().event();
    std::vector<Launch> chain{gate};
    for (std::size_t i = 0; i < scaled(10'000); ++i)
      chain.push_back(tasks().launch(1, nothing, {.after = {chain.back()}}));
    std::atomic<std::uint64_t> steps{0};
    std::vector<std::jthread> running;
    running.reserve(waiters);
    for (std::size_t i = 0; i < waiters; ++i) {
      running.emplace_back([&, i] { steps += steps_in([&] { tasks().wait(chain[chain.size() - 1 - i % spread]); }); });
    }
    // A stuck wait under `serial` runs anything, but there is nothing.
    await_sleepers(waiters);
    gate.set();
    running.clear();
    return steps;
  }
};
WEFT_RUN_UNDER(Cost, all_variants, 2);

TEST_P(Cost, OfASyncIgnoresLaterLaunchesThatAreReadyFirst) {
  constexpr std::size_t count = scaled(100'000);
  std::atomic<std::size_t> calls{0};
  std::atomic<bool> is_held{variant() == Variant::serial};
  if (!is_held) {
    tasks().launch(1, [&](std::size_t) {
      is_held = true;
      await([&] { return calls == count; });
    });
  }
  await([&] { return is_held.load(); });
  const Event gate = tasks().event();
  for (std::size_t i = 0; i < count; ++i) tasks().launch(1, [&](std::size_t) { ++calls; }, {.after = {gate}});
  // Only the sync can run this, so what the other thread launches is later.
  std::atomic<std::size_t> overtakers{0};
  tasks().launch(1, [&](std::size_t) {
    std::jthread([&] {
      for (std::size_t i = 0; i < count; ++i) {
        tasks().launch(1, [&](std::size_t) { overtakers += calls != count ? 1 : 0; },
                       {.priority = static_cast<Priority>(i % 2)});
      }
      gate.set();
    }).join();
  });
  EXPECT_THAT(steps_in([&] { tasks().sync(); }), AllOf(::testing::Ge(count), ::testing::Lt(20 * count)));
  EXPECT_EQ(overtakers, 0);
  tasks().sync();
}

TEST_P(Cost, OfACrowdThatWaitsOnOneChainIsThatOfAFew) {
  if (sanitized) GTEST_SKIP() << "the chain is too short to outweigh the threads";
  for (const std::size_t spread : {1, 400}) {
    const std::uint64_t few = steps_of_waiters(40, spread);
    EXPECT_GE(few, 10'000);
    EXPECT_LT(steps_of_waiters(400, spread), 3 * few) << spread;
  }
}

TEST_P(Cost, OfAWaitForALargeGroupIsThatOfTakingItsLaunches) {
  if (variant() == Variant::serial) GTEST_SKIP() << "its waits take launches in the order of the calls";
  constexpr std::size_t count = 1000;
  const Errand errand(tasks());
  std::atomic<std::size_t> calls{0};
  const Launch group = tasks().group([&] {
    for (std::size_t i = 0; i < count; ++i) tasks().launch(1, [&](std::size_t) { ++calls; });
  });
  EXPECT_LT(steps_in([&] { tasks().wait(group); }), 3 * count / 2);
  EXPECT_EQ(calls, count);
}

TEST_P(Cost, OfTasksThatEachWaitForTheOneBeforeIsLinear) {
  if (variant() == Variant::serial) GTEST_SKIP() << "it has no threads to hold the tasks";
  constexpr std::size_t count = sanitized ? 64 : 640;
  destroy();
  Options wide = options();
  wide.threads = count + 1;
  wide.executor = nullptr;  // No host has that many to lend.
  // Hundreds of spinning workers would only make the test slow.
  if (variant() == Variant::spin) wide.variant = Variant::sleep;
  TaskSystem system(wide);
  std::atomic<std::uint64_t> steps{0};
  std::atomic<std::size_t> started{0};
  detail::Core& core = *detail::Handles::core(system);
  std::vector<std::pair<const detail::Lane*, std::uint64_t>> activity_before(count);
  const Event gate = system.event();
  Launch last = gate;
  for (std::size_t i = 0; i < count; ++i) {
    last = system.launch(1, [&, last, i](std::size_t) {
      activity_before[i] = {&core.lane(), core.lane().activity.load()};
      ++started;
      steps += steps_in([&] { system.wait(last); });
    });
    await([&] { return started > i; });
  }
  // A wait for a running task takes steps only in a search for a deadlock, and when those come is up to the clock. So
  // make sure of one that meets every waiter. Each is listed by its second sleep: an old wake-up may end the first.
  constexpr std::uint64_t two_sleeps = 4;
  for (const auto& waiter : activity_before) {
    await([&] { return waiter.first->activity.load() >= waiter.second + two_sleeps; });
  }
  steps += steps_in([&] { core.deadlocks.prove_now(); });
  gate.set();
  system.wait(last);
  // Each search for a deadlock visits every sleeper, and there is at most one in a nap's time.
  // So under a sanitizer, with fewer tasks and more time, the searches outweigh the rest.
  EXPECT_THAT(steps.load(), AllOf(::testing::Ge(count - 1), ::testing::Lt((sanitized ? 4 : 1) * count * count / 2)));
}

TEST_P(Cost, OfADeepRecursionIsLinear) {
  constexpr std::size_t depth = scaled(20'000);
  std::atomic<std::uint64_t> steps{0};
  std::atomic<std::size_t> leaves{0};
  const std::thread::id caller = std::this_thread::get_id();
  // A thief's steps show in the next leaf that it runs.
  const auto leaf = [&] {
    if (std::this_thread::get_id() != caller) steps += std::exchange(detail::search_steps, 0);
    ++leaves;
  };
  const std::function<void(std::size_t)> descend = [&](std::size_t left) {
    if (left == 0) return await([&] { return leaves == depth || variant() == Variant::serial; });
    tasks().join([&] { descend(left - 1); }, leaf);
  };
  steps += steps_in([&] { descend(depth); });
  EXPECT_EQ(leaves, depth);
  EXPECT_LT(steps, 10 * depth);
}

}  // namespace
}  // namespace weft::testing

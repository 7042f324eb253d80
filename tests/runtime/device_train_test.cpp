// Chains of short GPU launches, which are enqueued in trains, on the stand-in device.

#include "graph/node_depot.hpp"
#include "platform/tuning.hpp"
#include "runtime/device_fixture.hpp"

#include <map>
#include <numeric>
#include <random>

namespace weft::testing {
namespace {

namespace tuning = detail::tuning;

class DeviceTrains : public StandInTest {
 protected:
  static constexpr std::size_t length = 150;
  /// By here the launches have proved short, and trains have begun.
  static constexpr std::size_t warm = 20;

  /// Its callbacks wait for `start`. It keeps a handle to each step of `kept`.
  Launch launch_chain(const Launch& start, const std::vector<std::size_t>& kept = {}) {
    called = 0;
    ran.clear();
    Launch last = start;
    for (std::size_t index = 0; index < length; ++index) {
      last = gpu.launch_step(step, index, {.name = "link", .after = {last}});
      if (std::ranges::count(kept, index) != 0) handles.push_back(last);
    }
    return last;
  }

  /// The same with other edges here and there. Returns a few of its handles, by step.
  std::map<std::size_t, Launch> launch_random_chain(const Launch& start, bool has_timeouts) {
    called = 0;
    ran.clear();
    std::map<std::size_t, Launch> kept;
    Launch last = start;
    for (std::size_t index = 0; index < length; ++index) {
      LaunchOptions options{.after = {last}};
      if (has_timeouts && one_in(30)) options.timeout = std::chrono::microseconds(4000 + random() % 8000);
      if (one_in(60)) options.after.push_back(tasks().launch(1, nothing));
      last = gpu.launch_step(step, index, options);
      if (one_in(40)) kept[index] = last;
      if (one_in(80)) gpu.kernel([] {}, {.after = {last}});
    }
    return kept;
  }

  [[nodiscard]] static std::vector<std::size_t> first_steps(std::size_t count) {
    std::vector<std::size_t> steps(count);
    std::iota(steps.begin(), steps.end(), 0);
    return steps;
  }

  [[nodiscard]] bool one_in(unsigned chances) { return random() % chances == 0; }
  [[nodiscard]] std::size_t any_late_step() { return warm + random() % (length - 2 - warm); }

  std::mt19937_64 random{7};
  std::atomic<std::size_t> called{0};
  std::vector<std::size_t> ran;
  std::vector<Launch> handles;
  StandInGpu::Step meanwhile = [](std::size_t, Stream) {};
  const StandInGpu::Step step = [this](std::size_t index, Stream stream) {
    EXPECT_EQ(called++, index);
    StandInGpu::enqueue(stream, [this, index] { ran.push_back(index); });
    // So that the device and its watcher keep up.
    if (index < warm) std::this_thread::sleep_for(std::chrono::microseconds(200));
    meanwhile(index, stream);
  };
};
WEFT_RUN_UNDER(DeviceTrains, all_variants, 1, 2, 8);

TEST_P(DeviceTrains, SpareMarkersAndEndAChainWhoseLastIsCancelled) {
  meanwhile = [](std::size_t, Stream) { std::this_thread::sleep_for(std::chrono::microseconds(100)); };
  const Event start = tasks().event();
  const Launch last = launch_chain(start);
  tasks().cancel(last);
  start.set();
  EXPECT_THROW(tasks().wait(last), Cancelled);
  EXPECT_EQ(ran, first_steps(length - 1));
  EXPECT_LT(gpu.counts().records, length - 1);
}

TEST_P(DeviceTrains, FormInAFlowToo) {
  meanwhile = [](std::size_t, Stream) { std::this_thread::sleep_for(std::chrono::microseconds(100)); };
  const Event start = tasks().event();
  const LaunchOptions options{.writes = {Region::of(ran)}};
  tasks().flow([&] {
    tasks().launch(0, nothing, {.after = {start}, .writes = options.writes});
    for (std::size_t index = 0; index < length; ++index) gpu.launch_step(step, index, options);
    start.set();  // Inside the build, since a flow holds no launch afterwards.
    tasks().run(0, nothing, options);
  });
  tasks().sync();
  EXPECT_EQ(ran, first_steps(length));
  EXPECT_LT(gpu.counts().records, length - 1);
}

TEST_P(DeviceTrains, SkipWhatFollowsACallbackThatFailsAndOutlastItsWork) {
  for (int round = 0; round < 6; ++round) {
    const std::size_t culprit = any_late_step();
    meanwhile = [&](std::size_t index, Stream) {
      if (index == culprit) round % 2 == 0 ? throw Boom() : StandInGpu::set_last_error();
    };
    const Event start = tasks().event();
    const Launch last = launch_chain(start);
    start.set();
    if (round % 2 == 0) {
      EXPECT_THROW(tasks().wait(last), Boom);
    } else {
      EXPECT_THAT(thrown<StandInError>([&] { tasks().wait(last); }), HasSubstr("GPU launch 'link'"));
    }
    EXPECT_EQ(last.status(), Status::skipped);
    EXPECT_EQ(ran, first_steps(culprit + 1));
  }
}

TEST_P(DeviceTrains, StopAtTheCallbackDuringWhichTheirGroupIsCancelled) {
  for (int round = 0; round < 6; ++round) {
    const std::size_t canceller = any_late_step();
    const Event start = tasks().event();
    const Launch group = tasks().group([&] { launch_chain(start); });
    meanwhile = [&](std::size_t index, Stream) {
      if (index == canceller) tasks().cancel(group);
    };
    start.set();
    EXPECT_THROW(tasks().wait(group), Cancelled);
    EXPECT_EQ(ran, first_steps(canceller + 1));
  }
}

TEST_P(DeviceTrains, EndInOrderWhenAnotherThreadCancels) {
  for (int round = 0; round < 10; ++round) {
    const std::size_t moment = any_late_step();
    const Event start = tasks().event();
    const Launch group = tasks().group([&] { launch_chain(start); });
    const std::jthread canceller([&] {
      while (called <= moment) std::this_thread::yield();
      tasks().cancel(group);
    });
    start.set();
    tasks().wait(tasks().ended(group));
    EXPECT_EQ(ran, first_steps(called));
  }
}

TEST_P(DeviceTrains, EndALaunchThatHasAHandleWhileTheNextCallbackBlocks) {
  const std::vector<std::size_t> kept{warm + 10, warm + 11, warm + 60};
  std::size_t seen = 0;
  meanwhile = [&](std::size_t index, Stream) {
    if (seen == kept.size() || index != kept[seen] + 1) return;
    await([&] { return handles[seen].status() == Status::done; });
    ++seen;
  };
  const Event start = tasks().event();
  const Launch last = launch_chain(start, kept);
  start.set();
  tasks().wait(last);
  handles.clear();
  EXPECT_EQ(seen, kept.size());
  EXPECT_EQ(ran, first_steps(length));
}

TEST_P(DeviceTrains, RunPastSuccessorsThatHaveTimedOut) {
  meanwhile = [](std::size_t, Stream) { std::this_thread::sleep_for(std::chrono::microseconds(100)); };
  const Event start = tasks().event();
  Launch last = start;
  for (std::size_t index = 0; index < length; ++index) {
    const Launch before = std::exchange(last, gpu.launch_step(step, index, {.after = {last}}));
    if (one_in(3)) continue;
    // Whether an edge that was cut stays in its list depends on the cuts before it.
    const LaunchOptions hurried{.after = {before}, .timeout = std::chrono::microseconds(1)};
    while (!one_in(3)) EXPECT_THROW(tasks().wait(tasks().launch(1, nothing, hurried)), TimedOut);
    EXPECT_THROW(tasks().wait(gpu.launch_step(step, length, hurried)), TimedOut);
  }
  start.set();
  tasks().wait(last);
  EXPECT_EQ(ran, first_steps(length));
  EXPECT_LT(gpu.counts().records, length);
}

TEST_P(DeviceTrains, EndALaunchThatHasAnotherSuccessorWhileTheNextCallbackBlocks) {
  constexpr std::size_t early = warm + 10;
  constexpr std::size_t late = warm + 30;
  std::atomic<std::size_t> seen{0};
  const auto see = [&](const Launch& link) {
    return tasks().launch(1, [&](std::size_t) { ++seen; }, {.after = {link}});
  };
  meanwhile = [&](std::size_t index, Stream) {
    if (index == early + 1 || index == late + 1) tasks().wait(handles.at(index == late + 1 ? 1 : 0));
  };
  const Event start = tasks().event();
  Launch last = start;
  for (std::size_t index = 0; index < length; ++index) {
    if (index == early + 1) handles.push_back(see(last));
    const Launch before = std::exchange(last, gpu.launch_step(step, index, {.after = {last}}));
    if (index == late + 1) handles.push_back(see(before));
  }
  start.set();
  tasks().wait(last);
  handles.clear();
  EXPECT_EQ(seen, 2);
  EXPECT_EQ(ran, first_steps(length));
}

TEST_P(DeviceTrains, KeepNoWatchOfAHandOverThatHasReturned) {
  meanwhile = [&](std::size_t index, Stream stream) {
    if (index == length - 40) StandInGpu::enqueue(stream, [&] { await([&] { return release.load(); }); });
  };
  const Event start = tasks().event();
  const Launch last = launch_chain(start);
  start.set();
  gpu.hand_over(last, gpu.foreign_stream());
  EXPECT_EQ(last.status(), Status::pending);
  std::size_t still_watched = 0;
  for (detail::Node* node = detail::next_node(nullptr); node != nullptr; node = detail::next_node(node)) {
    if (const detail::NodeLock lock{*node}; lock && node->watches != nullptr) ++still_watched;
  }
  EXPECT_EQ(still_watched, 0);
  release = true;
  tasks().wait(last);
  EXPECT_EQ(ran, first_steps(length));
}

TEST_P(DeviceTrains, KeepToTheCapBehindALongKernel) {
  const StandInGpu::Step endless = [&](std::size_t index, Stream stream) {
    if (index <= warm) return step(index, stream);
    StandInGpu::enqueue(stream, [&] { await([&] { return release.load(); }); });
    ++called;
  };
  const Event start = tasks().event();
  Launch last = start;
  for (std::size_t index = 0; index < 1000; ++index) last = gpu.launch_step(endless, index, {.after = {last}});
  start.set();
  drive_until([&] { return called >= tuning::max_in_flight_per_stream; });
  EXPECT_EQ(last.status(), Status::pending);
  release = true;
  tasks().wait(last);
  EXPECT_EQ(called, 1000);
  EXPECT_LE(gpu.counts().longest_queue, tuning::max_in_flight_per_stream);
}

TEST_P(DeviceTrains, RunAPrefixOfARandomChainAndEndAllOfIt) {
  for (int round = 0; round < 8; ++round) {
    const std::size_t culprit = one_in(3) ? any_late_step() : length;
    const std::size_t nester = any_late_step();
    const bool has_timeouts = one_in(3);
    meanwhile = [&](std::size_t index, Stream) {
      if (index == nester) tasks().wait(tasks().launch(3, nothing, {.after = {gpu.kernel([] {})}}));
      if (index == culprit) throw Boom();
    };
    const Event start = tasks().event();
    std::map<std::size_t, Launch> kept;
    const Launch group = tasks().group([&] { kept = launch_random_chain(start, has_timeouts); });
    start.set();
    tasks().wait(tasks().ended(group));
    EXPECT_EQ(ran, first_steps(has_timeouts ? called.load() : std::min(culprit + 1, length)));
    for (const auto& [index, launch] : kept) {
      EXPECT_EQ(launch.status() == Status::done, index < called && index != culprit) << index;
    }
  }
  destroy();
  static_cast<void>(log_book.take());  // A group logs the failures after its first.
}

TEST_P(DeviceTrains, FailAfterAFault) {
  const std::size_t culprit = any_late_step();
  meanwhile = [&](std::size_t index, Stream stream) {
    if (index == culprit) StandInGpu::enqueue(stream, [&] { gpu.fault(); });
  };
  const Event start = tasks().event();
  const Launch last = launch_chain(start);
  start.set();
  EXPECT_THROW(tasks().wait(last), StandInError);
  EXPECT_EQ(ran, first_steps(culprit + 1));
  destroy();
  static_cast<void>(log_book.take());  // Several may have met the fault by themselves.
}

}  // namespace
}  // namespace weft::testing

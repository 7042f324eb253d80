// GPU edges, on the stand-in device. gpu_test.cpp holds the same promises against a real one.

#include "platform/tuning.hpp"
#include "runtime/destructor_watch.hpp"
#include "runtime/device_fixture.hpp"

#include <memory>

namespace weft::testing {
namespace {

namespace tuning = detail::tuning;

class DeviceEdges : public StandInTest {};
WEFT_RUN_UNDER(DeviceEdges, all_variants, 1, 2, 8);

TEST_P(DeviceEdges, CarryWritesBetweenHostAndDevice) {
  std::uint64_t value = 1;
  std::uint64_t expected = 1;
  Launch last;
  for (std::uint64_t step = 0; step < 300; ++step) {
    const auto advance = [&value, step] { value = value * 3 + step; };
    expected = expected * 3 + step;
    last = step % 5 < 3 ? gpu.kernel(advance, {.after = {last}})
                        : tasks().launch(1, [=](std::size_t) { advance(); }, {.after = {last}});
  }
  tasks().wait(last);
  EXPECT_EQ(value, expected);
}

TEST_P(DeviceEdges, KeepAChainOnOneStreamWithNoTripThroughTheHost) {
  Launch last = long_kernel();
  std::atomic<int> enqueued{0};
  for (int i = 0; i < 20; ++i) last = gpu.launch([&](Stream) { ++enqueued; }, {.after = {last}});
  drive_until([&] { return enqueued == 20; });
  EXPECT_EQ(last.status(), Status::pending);
  release = true;
  tasks().wait(last);
  EXPECT_EQ(gpu.counts().streams, 1);
  EXPECT_EQ(gpu.counts().marker_waits, 0);
}

TEST_P(DeviceEdges, EndABacklogBeforeALongKernelInFewQueries) {
  constexpr std::size_t length = 100;
  gpu.hide_progress(true);
  std::atomic<std::size_t> ran{0};
  Launch last;
  for (std::size_t i = 0; i < length; ++i) last = gpu.kernel([&] { ++ran; }, {.after = {last}});
  const Launch slow = long_kernel({.after = {last}});
  drive_until([&] { return ran == length && gpu.counts().records == length + 1; });
  gpu.hide_progress(false);
  tasks().wait(last);
  EXPECT_EQ(slow.status(), Status::pending);
  EXPECT_LT(gpu.counts().markers_found_passed, length / 2);
  release = true;
  tasks().wait(slow);
}

TEST_P(DeviceEdges, JoinBranchesOnTheDevice) {
  int root = 0;
  int left = 0;
  int right = 0;
  int sum = 0;
  const Launch top = gpu.kernel([&] { root = 1; }, {.after = {long_kernel()}});
  const Launch a = gpu.kernel([&] { left = root + 1; }, {.after = {top}});
  const Launch b = gpu.kernel([&] { right = root + 2; }, {.after = {top}});
  const Launch join = gpu.launch(
      [&](Stream stream) {
        StandInGpu::enqueue(stream, [&] { sum = left * right; });
        release = true;
      },
      {.after = {a, b}});
  tasks().wait(join);
  EXPECT_EQ(sum, 6);
  EXPECT_THAT((std::vector{top.status(), a.status(), b.status()}), Each(Status::done));
  EXPECT_EQ(gpu.counts().streams, 2);
}

TEST_P(DeviceEdges, JoinMoreBranchesThanThereAreStreamsWithTheFirstSlowest) {
  constexpr std::size_t width = 4 * tuning::max_streams;
  std::vector<int> values(width);
  std::atomic<std::size_t> finished{0};
  std::vector<Launch> branches{gpu.kernel([&] {
    await([&] { return finished == width - 1; });
    values[0] = 1;
  })};
  for (std::size_t i = 1; i < width; ++i) {
    branches.push_back(gpu.kernel([&, i] {
      values[i] = 1;
      ++finished;
    }));
  }
  std::vector<int> seen;
  tasks().wait(gpu.kernel([&] { seen = values; }, {.after = branches}));
  EXPECT_EQ(seen, std::vector<int>(width, 1));
  EXPECT_LE(gpu.counts().markers, tuning::max_streams + 1);
}

TEST_P(DeviceEdges, FailALaunchWhoseWaitIsRefusedAndKeepNoMarker) {
  std::atomic<int> refusals{0};
  gpu.screen_waits([&] {
    ++refusals;
    return false;
  });
  for (int round = 0; round < 20; ++round) {
    release = false;
    const std::vector branches{long_kernel(), long_kernel(), long_kernel()};
    std::atomic<bool> was_called{false};
    const Launch join = gpu.launch([&](Stream) { was_called = true; }, {.name = "join", .after = branches});
    drive_until([&] { return refusals > round; });
    release = true;
    EXPECT_THAT(thrown<StandInError>([&] { tasks().wait(join); }), HasSubstr("join"));
    EXPECT_FALSE(was_called);
    for (const Launch& branch : branches) EXPECT_EQ(branch.status(), Status::done);
  }
  EXPECT_EQ(gpu.counts().markers, 4);
  EXPECT_EQ(gpu.counts().streams, 3);
}

TEST_P(DeviceEdges, EndALaunchWhileTheNextCallbackBlocks) {
  // A closure with a destructor would need a thread to end, and there may be only one.
  const StandInGpu::Step hold = [&](std::size_t, Stream stream) {
    StandInGpu::enqueue(stream, [&] { await([&] { return release.load(); }); });
  };
  const Launch first = gpu.launch_step(hold, 0);
  Status seen = Status::pending;
  tasks().wait(gpu.launch(
      [&](Stream) {
        release = true;
        await([&] { return (seen = first.status()) != Status::pending; });
      },
      {.after = {first}}));
  EXPECT_EQ(seen, Status::done);
}

TEST_P(DeviceEdges, LetAClosuresDestructorWaitForTheDevice) {
  bool inner_ran = false;
  std::shared_ptr<void> guard(nullptr, [&](void*) { tasks().wait(gpu.kernel([&] { inner_ran = true; })); });
  tasks().wait(gpu.launch([kept = std::move(guard)](Stream) {}));
  EXPECT_TRUE(inner_ran);
}

TEST_P(DeviceEdges, ReportAFaultOnce) {
  std::atomic<bool> in_flight{false};
  const Event gate = tasks().event();
  const Launch culprit = gpu.kernel([&] {
    await([&] { return in_flight.load(); });
    gpu.fault();
  });
  const Launch not_enqueued = gpu.kernel([] {}, {.after = {culprit, gate}});
  // The callback runs once `culprit` is in flight; it throws so that it has no part in the fault.
  const Launch witness = gpu.launch(
      [&](Stream) {
        in_flight = true;
        throw Boom();
      },
      {.after = {culprit}});
  EXPECT_THROW(tasks().wait(witness), std::runtime_error);
  gate.set();
  EXPECT_THROW(tasks().wait(not_enqueued), StandInError);
  EXPECT_EQ(not_enqueued.status(), Status::failed);
  EXPECT_NO_THROW(tasks().sync());
}

TEST_P(DeviceEdges, CapAChainInFlightAndBlockNoThread) {
  Launch last = long_kernel();
  std::size_t calls = 0;
  for (int i = 0; i < 1000; ++i) last = gpu.kernel([&] { ++calls; }, {.after = {last}});
  drive_until([&] { return gpu.counts().longest_queue >= tuning::max_in_flight_per_stream; });
  std::atomic<int> cpu_tasks{0};
  tasks().wait(tasks().launch(1000, [&](std::size_t) { ++cpu_tasks; }));
  tasks().wait(gpu.kernel([] {}));
  EXPECT_EQ(cpu_tasks, 1000);
  release = true;
  tasks().wait(last);
  EXPECT_EQ(calls, 1000);
  EXPECT_EQ(gpu.counts().longest_queue, tuning::max_in_flight_per_stream);
}

TEST_P(DeviceEdges, TimeOutALaunchThatWaitsForRoomOnAStream) {
  const auto never_called = [](Stream) { ADD_FAILURE() << "there was no room for it"; };
  const auto times_out_after = [&](const Launch& launch) {
    EXPECT_THROW(tasks().wait(gpu.launch(never_called, {.after = {launch}, .timeout = std::chrono::milliseconds(5)})),
                 TimedOut);
  };
  const Launch root = long_kernel();
  Launch last = root;
  for (std::size_t i = 1; i < tuning::max_in_flight_per_stream; ++i) last = gpu.kernel([] {}, {.after = {last}});
  drive_until([&] { return gpu.counts().longest_queue == tuning::max_in_flight_per_stream; });
  times_out_after(last);
  for (std::size_t i = 1; i < tuning::max_streams; ++i) long_kernel();
  drive_until([&] { return gpu.counts().streams == tuning::max_streams; });
  times_out_after(root);
  times_out_after({});
  EXPECT_EQ(root.status(), Status::pending);
  release = true;
  tasks().sync();
}

TEST_P(DeviceEdges, AreReachedByANestedWait) {
  std::atomic<int> calls{0};
  tasks().run(2 * threads(), [&](std::size_t) {
    Launch last;
    for (int i = 0; i < 200; ++i) last = gpu.kernel([&] { ++calls; }, {.after = {last}});
    tasks().wait(last);
  });
  EXPECT_EQ(calls, 400 * threads());
}

TEST_P(DeviceEdges, GoThroughTheHostBetweenTwoDevices) {
  StandInGpu other(tasks(), 1);
  int value = 0;
  int seen = 0;
  tasks().wait(other.launch([&](Stream) { seen = value; }, {.after = {gpu.kernel([&] { value = 4; })}}));
  EXPECT_EQ(seen, 4);
}

TEST_P(DeviceEdges, OutlastWhatAFailedCallbackEnqueued) {
  const auto token = std::make_shared<int>(0);
  std::atomic<bool> called{false};
  const Launch bad = gpu.launch([&, token](Stream stream) {
    StandInGpu::enqueue(stream, [&] { await([&] { return release.load(); }); });
    called = true;
    throw Boom();
  });
  const Launch next = gpu.launch([](Stream) { ADD_FAILURE() << "a dependent of a failure ran"; }, {.after = {bad}});
  drive_until([&] { return called.load(); });
  EXPECT_EQ(next.status(), Status::pending);
  EXPECT_EQ(token.use_count(), 2);
  release = true;
  EXPECT_THROW(tasks().wait(next), Boom);
  EXPECT_EQ(bad.status(), Status::failed);
  EXPECT_EQ(next.status(), Status::skipped);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_P(DeviceEdges, BlameALaunchForItsOwnErrorOnly) {
  const Launch stale = tasks().launch(1, [](std::size_t) { StandInGpu::set_last_error(); });
  tasks().wait(gpu.kernel([] {}, {.after = {stale}}));
  const Launch bad = gpu.launch([](Stream) { StandInGpu::set_last_error(); }, {.name = "too wide"});
  EXPECT_THAT(thrown<StandInError>([&] { tasks().wait(bad); }), HasSubstr("GPU launch 'too wide'"));
}

TEST_P(DeviceEdges, CancelOnlyWhatIsNotEnqueued) {
  std::atomic<bool> called{false};
  const Launch enqueued = gpu.launch([&](Stream) { called = true; }, {.after = {long_kernel()}});
  const Event gate = tasks().event();
  const Launch waiting = gpu.launch([](Stream) { ADD_FAILURE(); }, {.after = {enqueued, gate}});
  drive_until([&] { return called.load(); });
  tasks().cancel(enqueued);
  tasks().cancel(waiting);
  gate.set();
  EXPECT_EQ(waiting.status(), Status::pending);
  release = true;
  EXPECT_THROW(tasks().wait(waiting), Cancelled);
  EXPECT_EQ(enqueued.status(), Status::done);
  EXPECT_EQ(waiting.status(), Status::cancelled);
}

TEST_P(DeviceEdges, FailEverythingOnTheDeviceAfterAFault) {
  std::atomic<bool> in_flight{false};
  const Launch culprit = gpu.launch(
      [&](Stream stream) {
        StandInGpu::enqueue(stream, [&] {
          await([&] { return in_flight.load(); });
          gpu.fault();
        });
      },
      {.name = "wild write"});
  const Launch follower = gpu.kernel([] {}, {.name = "follower", .after = {culprit}});
  const Launch last = gpu.launch([&](Stream) { in_flight = true; }, {.after = {follower}});
  const Launch on_host = tasks().launch(1, explode, {.after = {culprit}});
  EXPECT_THAT(thrown<StandInError>([&] { tasks().wait(on_host); }),
              AllOf(HasSubstr("'wild write'"), HasSubstr("'follower'")));
  EXPECT_THROW(tasks().wait(last), StandInError);
  EXPECT_EQ(follower.status(), Status::failed);
  EXPECT_THAT(thrown<StandInError>([&] { tasks().wait(gpu.kernel([] {}, {.name = "later"})); }),
              AllOf(HasSubstr("'later'"), HasSubstr("'wild write'")));
  tasks().run(4, nothing);
  destroy();
  static_cast<void>(log_book.take());  // `last` may have met the fault by itself.
}

TEST_P(DeviceEdges, SkipExactlyTheDependentsOfEachNodeThatThrows) {
  // Even nodes are on the CPU, odd ones on the device.
  const std::vector<std::vector<std::size_t>> graph{{}, {0}, {0}, {1}, {2, 3}, {1, 2}, {}, {3, 5, 6}, {4, 7}, {6}};
  for (std::size_t culprit = 0; culprit < graph.size(); ++culprit) {
    std::vector<Launch> launches;
    std::vector<Status> expected;
    for (std::size_t node = 0; node < graph.size(); ++node) {
      LaunchOptions options;
      expected.push_back(node == culprit ? Status::failed : Status::done);
      for (const std::size_t input : graph[node]) {
        options.after.push_back(launches[input]);
        if (expected[input] != Status::done) expected[node] = Status::skipped;
      }
      const auto body = [throws = node == culprit](auto) {
        if (throws) throw Boom();
      };
      launches.push_back(node % 2 == 0 ? tasks().launch(3, body, options) : gpu.launch(body, options));
    }
    EXPECT_THROW(tasks().sync(), Boom);
    for (std::size_t node = 0; node < graph.size(); ++node) {
      EXPECT_EQ(launches[node].status(), expected[node]) << node << " when " << culprit << " throws";
    }
  }
}

TEST_P(DeviceEdges, KeepTheDestructorFromFailingAnEventThatIsStillToBeSet) {
  const Event event = tasks().event();
  const DestructorWatch destructor(tasks());
  const Launch slow = gpu.kernel([&] { destructor.await_checks(); });
  tasks().launch(1, [&](std::size_t) { event.set(); }, {.after = {slow}});
  const Launch last = gpu.kernel([] {}, {.after = {event}});
  destroy();
  EXPECT_EQ(last.status(), Status::done);
  EXPECT_THROW(gpu.kernel([] {}), std::logic_error);
}

class SlowDriver : public StandInTest {};
WEFT_RUN_UNDER(SlowDriver, threaded_variants, 4);

TEST_P(SlowDriver, LeavesALateWaitTheMarkerOfAPredecessorThatHasEnded) {
  std::atomic<bool> is_waiting{false};
  std::atomic<bool> may_wait{false};
  gpu.screen_waits([&] {
    is_waiting = true;
    await([&] { return may_wait.load(); });
    return true;
  });
  const auto until_the_wait = [&] { await([&] { return is_waiting.load(); }); };
  const std::vector branches{gpu.kernel(until_the_wait), gpu.kernel(until_the_wait), gpu.kernel(until_the_wait)};
  const Launch join = gpu.kernel([] {}, {.after = branches});
  for (const Launch& branch : branches) await([&] { return branch.status() == Status::done; });

  const std::vector unrelated{long_kernel(), long_kernel(), long_kernel()};
  await([&] { return gpu.counts().records == branches.size() + unrelated.size(); });
  may_wait = true;
  tasks().wait(join);
  for (const Launch& launch : unrelated) EXPECT_EQ(launch.status(), Status::pending);
  release = true;
  tasks().sync();
}

}  // namespace
}  // namespace weft::testing

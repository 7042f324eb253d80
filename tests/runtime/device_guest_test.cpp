// Streams that are not weft's, values for each stream, and the order and priority of work, on the stand-in device.

#include "platform/tuning.hpp"
#include "runtime/device_fixture.hpp"

#include <weft/detail/stream_table.hpp>

#include <set>

namespace weft::testing {
namespace {

class OtherCuda : public StandInTest {
 protected:
  /// Enqueues a kernel of theirs that calls `then` once `flag` is set.
  void hold_theirs(const std::atomic<bool>& flag, const std::function<void()>& then) {
    StandInGpu::enqueue(theirs, [&flag, then] {
      await([&] { return flag.load(); });
      then();
    });
  }

  Stream theirs = gpu.foreign_stream();
};
WEFT_RUN_UNDER(OtherCuda, all_variants, 1, 4);

TEST_P(OtherCuda, FollowStandsForWhatWasEnqueuedAtTheCall) {
  for (const bool by_event : {false, true}) {
    release = false;
    int value = 0;
    int seen = 0;
    std::atomic<bool> later_may_end{false};
    std::atomic<bool> later_ended{false};
    hold_theirs(release, [&] { value = 7; });
    const Launch followed = by_event ? gpu.follow_event_on(theirs) : gpu.follow(theirs);
    hold_theirs(later_may_end, [&] { later_ended = true; });
    tasks().wait(gpu.launch(
        [&](Stream stream) {
          StandInGpu::enqueue(stream, [&] { seen = value; });
          EXPECT_EQ(followed.status(), Status::pending);
          release = true;
        },
        {.after = {followed}}));
    EXPECT_EQ(seen, 7);
    later_may_end = true;
    await([&] { return later_ended.load(); });
  }
}

TEST_P(OtherCuda, HandOverReturnsBeforeTheWorkEndsAndTheStreamWaits) {
  int value = 0;
  std::atomic<int> seen{-1};
  const Launch mine = gpu.kernel([&] { value = 5; }, {.after = {tasks().launch(1, nothing), long_kernel()}});
  gpu.hand_over(mine, theirs);
  EXPECT_EQ(mine.status(), Status::pending);
  StandInGpu::enqueue(theirs, [&] { seen = value; });
  release = true;
  await([&] { return seen != -1; });
  EXPECT_EQ(seen, 5);
  tasks().sync();
}

TEST_P(OtherCuda, HandOverIsAWaitUntilThen) {
  bool ran = false;
  gpu.hand_over(tasks().launch(1, [&](std::size_t) { ran = true; }), theirs);
  EXPECT_TRUE(ran);
  gpu.hand_over({}, theirs);
  EXPECT_THROW(gpu.hand_over(gpu.launch([](Stream) { throw Boom(); }), theirs), Boom);
  const Event never = tasks().event();
  EXPECT_THROW(gpu.hand_over(never, theirs, {.timeout = std::chrono::milliseconds(1)}), TimedOut);
  never.set();
  EXPECT_NO_THROW(tasks().sync());
}

TEST_P(OtherCuda, CannotBeRecorded) {
  EXPECT_THAT(thrown<std::logic_error>([&] { std::ignore = tasks().record([&] { gpu.follow(theirs); }); }),
              HasSubstr("follow cannot be recorded"));
  EXPECT_THAT(thrown<std::logic_error>([&] { std::ignore = tasks().record([&] { gpu.hand_over({}, theirs); }); }),
              HasSubstr("hand_over cannot be recorded"));
}

TEST_P(OtherCuda, PrioritiesReachTheStreams) {
  Launch last = long_kernel();
  std::vector<Priority> wanted;
  std::vector<Priority> got;
  std::vector<int> order;
  for (int i = 0; i < 12; ++i) {
    wanted.push_back(static_cast<Priority>(i / 2 % 3));
    const auto callback = [&, i](Stream stream) {
      got.push_back(StandInGpu::priority_of(stream));
      StandInGpu::enqueue(stream, [&, i] { order.push_back(i); });
      if (i == 11) release = true;
    };
    last = gpu.launch(callback, {.after = {last}, .priority = wanted.back()});
  }
  tasks().wait(last);
  EXPECT_EQ(got, wanted);
  EXPECT_THAT(order, AllOf(::testing::SizeIs(12), ::testing::WhenSorted(order)));
}

TEST_P(OtherCuda, WorkThatMayOverlapNeverSharesAValue) {
  detail::StreamTable<int> table;
  std::array<const int*, 4> values{};
  const auto diamond = [&] {
    const auto use = [&](std::size_t index, const Dependencies& after) {
      return gpu.launch([&, index](Stream stream) { values[index] = &table.local(stream, [] { return 0; }); },
                        {.after = after});
    };
    const Launch top = use(0, {long_kernel()});
    gpu.launch([&](Stream) { release = true; }, {.after = {use(3, {use(1, {top}), use(2, {top})})}});
  };
  for (const bool is_recorded : {false, true}) {
    is_recorded ? static_cast<void>(tasks().record(diamond)) : diamond();
    tasks().sync();
    EXPECT_NE(values[1], values[2]);
    EXPECT_EQ(std::set(values.begin(), values.end()).size(), 2);
  }
}

TEST_P(OtherCuda, ACallbackThatBlocksIsOvertaken) {
  if (variant() == Variant::serial) GTEST_SKIP() << "it has no second thread";
  constexpr int count = 50;
  std::atomic<int> called{0};
  gpu.launch([&](Stream) { this_task::blocking([&] { await([&] { return called == count; }); }); });
  for (int i = 0; i < count; ++i) gpu.launch([&](Stream) { ++called; });
  tasks().sync();
  EXPECT_EQ(called, count);
}

TEST_P(OtherCuda, ACallbackMayWaitForALaterLaunch) {
  bool ran = false;
  tasks().wait(gpu.launch([&](Stream) { tasks().wait(gpu.kernel([&] { ran = true; })); }));
  EXPECT_TRUE(ran);
}

TEST_P(OtherCuda, AFlowKeepsItsEdgesOnTheDeviceHoweverManyRead) {
  constexpr std::size_t readers = 3 * detail::tuning::most_unjoined;
  int shared = 0;
  std::vector<int> seen(readers);
  tasks().wait(tasks().flow([&] {
    long_kernel({.writes = {Region::of(shared)}});
    gpu.kernel([&] { shared = 1; }, {.writes = {Region::of(shared)}});
    for (int& own : seen)
      gpu.kernel([&] { own = shared; }, {.reads = {Region::of(shared)}, .writes = {Region::of(own)}});
    gpu.kernel([&] { shared = 2; }, {.writes = {Region::of(shared)}});
    gpu.launch([&](Stream) { release = true; }, {.reads = {Region::of(shared), seen}});
  }));
  EXPECT_EQ(seen, std::vector<int>(readers, 1));
  EXPECT_EQ(shared, 2);
}

}  // namespace
}  // namespace weft::testing

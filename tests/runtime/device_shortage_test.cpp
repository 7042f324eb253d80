// What becomes of GPU launches when the streams run out, on the stand-in device.

#include "platform/tuning.hpp"
#include "runtime/device_fixture.hpp"

#include <memory>
#include <numeric>
#include <optional>
#include <random>

namespace weft::testing {
namespace {

namespace tuning = detail::tuning;
using Clock = std::chrono::steady_clock;

class ShortStreams : public StandInTest {
 protected:
  /// Returns `count` kernels that run until `inputs_may_end`. Long ones take the other streams, and more of them queue.
  std::vector<Launch> inputs_in_a_crowd(std::size_t count, Priority priority = Priority::normal) {
    std::vector<Launch> inputs(count);
    for (Launch& input : inputs) {
      input = gpu.kernel([this] { await([&] { return inputs_may_end.load(); }); }, {.priority = priority});
    }
    drive_until([&] { return gpu.counts().records == count; });
    for (Launch& one : crowd) one = long_kernel();
    drive_until([&] { return gpu.counts().records == tuning::max_streams; });
    return inputs;
  }

  /// The same, but a join of these counts as part of a wide graph.
  std::vector<Launch> wide_inputs_in_a_crowd(std::size_t count, Priority priority = Priority::normal) {
    std::vector inputs = inputs_in_a_crowd(count, priority);
    const Event gate = gate_of_wide_step.emplace(tasks().event());
    for (std::size_t i = 0; i < tuning::wide_step; ++i) gpu.kernel([] {}, {.after = {gate, crowd[0], crowd[1]}});
    return inputs;
  }

  void finish() {
    crowd.clear();
    inputs_may_end = release = true;
    if (gate_of_wide_step) gate_of_wide_step->set();
    gate_of_wide_step.reset();
    tasks().sync();
  }

  std::vector<Launch> ladder_after(std::vector<Launch> rung) {
    for (int step = 0; step < 3; ++step) {
      rung = {gpu.kernel([] {}, {.after = rung}), gpu.kernel([] {}, {.after = rung})};
    }
    return rung;
  }

  void expect_crowd_to_outlast() {
    EXPECT_TRUE(std::ranges::none_of(crowd, [](const Launch& one) { return one.status() == Status::done; }));
    EXPECT_EQ(gpu.counts().streams, tuning::max_streams);
    finish();
  }

  std::atomic<bool> inputs_may_end{false};
  std::optional<Event> gate_of_wide_step;
  std::vector<Launch> crowd{tuning::max_streams};
};
WEFT_RUN_UNDER(ShortStreams, all_variants, 1, 2, 8);

TEST_P(ShortStreams, QueueLaunchesWhenEveryStreamIsBusy) {
  std::vector<Launch> launches(3 * tuning::max_streams);
  for (Launch& launch : launches) launch = long_kernel();
  drive_until([&] { return gpu.counts().streams == tuning::max_streams; });
  for (std::size_t i = 0; i < launches.size(); i += 2) tasks().cancel(launches[i]);
  release = true;
  for (const Launch& launch : launches) static_cast<void>(thrown<Cancelled>([&] { tasks().wait(launch); }));
  for (std::size_t i = 1; i < launches.size(); i += 2) EXPECT_EQ(launches[i].status(), Status::done);
  EXPECT_EQ(gpu.counts().streams, tuning::max_streams);
}

TEST_P(ShortStreams, KeepStreamsFromTheBranchesOfALongKernel) {
  const Launch root = long_kernel();
  std::atomic<std::size_t> calls{0};
  for (std::size_t i = 0; i < 2 * tuning::max_streams; ++i) gpu.kernel([&] { ++calls; }, {.after = {root}});
  drive_until([&] { return gpu.counts().streams == tuning::max_streams_for_branches; });
  tasks().wait(gpu.kernel([] {}));
  EXPECT_EQ(calls, 0);
  release = true;
  tasks().sync();
  EXPECT_EQ(calls, 2 * tuning::max_streams);
}

TEST_P(ShortStreams, StartABranchOnceItsOwnPredecessorHasPassed) {
  constexpr std::size_t depth = 100;
  std::atomic<bool> root_may_end{false};
  const Launch root = gpu.kernel([&] { await([&] { return root_may_end.load(); }); });
  Launch last = root;
  for (std::size_t i = 0; i < depth; ++i) last = long_kernel({.after = {last}});
  drive_until([&] { return gpu.counts().longest_queue > depth; });
  std::vector<Launch> branches(tuning::max_streams);
  for (Launch& branch : branches) branch = gpu.kernel([] {}, {.after = {root}});
  drive_until([&] { return gpu.counts().streams == tuning::max_streams_for_branches; });
  root_may_end = true;
  tasks().wait(tasks().launch(0, nothing, {.after = branches}));
  EXPECT_EQ(last.status(), Status::pending);
  release = true;
  tasks().sync();
}

TEST_P(ShortStreams, LeaveAJoinItsPredecessorsStreamWhileLongKernelsQueue) {
  const std::vector rung = ladder_after(wide_inputs_in_a_crowd(2));
  tasks().wait(gpu.launch([&](Stream) { inputs_may_end = true; }, {.after = rung}));
  expect_crowd_to_outlast();
}

TEST_P(ShortStreams, GiveAWideGraphItsSerialResult) {
  constexpr std::size_t width = tuning::max_streams * 3 / 2;
  std::mt19937_64 random(7);
  std::vector<std::uint64_t> expected(4 * width);
  std::iota(expected.begin(), expected.end(), 1);
  std::vector values = expected;
  std::vector<Launch> wrote(values.size());
  for (std::size_t cell = 0; cell < width; ++cell) wrote[cell] = long_kernel();
  for (std::size_t cell = width; cell < values.size(); ++cell) {
    const std::size_t a = cell - width;
    const std::size_t b = a / width * width + random() % width;
    expected[cell] = 3 * expected[a] + expected[b];
    const auto compute = [&values, cell, a, b] { values[cell] = 3 * values[a] + values[b]; };
    wrote[cell] = gpu.kernel(compute, {.after = {wrote[a], wrote[b]}});
  }
  drive_until([&] { return gpu.counts().streams == tuning::max_streams; });
  release = true;
  tasks().sync();
  EXPECT_EQ(values, expected);
  EXPECT_EQ(gpu.counts().streams, tuning::max_streams);
}

/// Only `serial` tries every launch in a known order.
class ShortStreamsInOrder : public ShortStreams {};
WEFT_RUN_UNDER(ShortStreamsInOrder, std::array{Variant::serial}, 1);

TEST_P(ShortStreamsInOrder, HoldAJoinBackButNoChain) {
  const std::vector inputs = wide_inputs_in_a_crowd(3);
  const auto began = Clock::now();
  std::vector<std::string> called;
  Clock::duration stayed{};
  gpu.launch(
      [&](Stream) {
        called.emplace_back("join");
        stayed = Clock::now() - began;
      },
      {.after = {inputs[0], inputs[1]}});
  gpu.launch([&](Stream) { called.emplace_back("chain"); }, {.after = {inputs[2]}});
  drive_until([&] { return gpu.counts().records == tuning::max_streams + 2; });
  EXPECT_THAT(called, ::testing::ElementsAre("chain", "join"));
  EXPECT_GE(stayed, tuning::stay);
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, LetANarrowGraphRunAheadOnItsOwnStreams) {
  std::vector rung = inputs_in_a_crowd(2);
  for (std::size_t joins = 0; joins < 2 * tuning::wide_step; joins += 6) rung = ladder_after(rung);
  const Launch last = gpu.kernel([] {}, {.after = rung});
  const Launch look = tasks().launch(1, [&](std::size_t) {
    EXPECT_GT(gpu.counts().records, tuning::max_streams + 2 * tuning::wide_step);
    inputs_may_end = true;
  });
  drive_until([&] { return look.status() == Status::done; });
  tasks().wait(last);
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, HoldBackNoJoinThatIsMoreUrgentThanAllThatQueue) {
  const std::vector inputs = wide_inputs_in_a_crowd(3, Priority::high);
  std::vector<std::string> called;
  const auto launch = [&](const char* name, Dependencies after) {
    gpu.launch([&called, name](Stream) { called.emplace_back(name); },
               {.after = std::move(after), .priority = Priority::high});
  };
  launch("join", {inputs[0], inputs[1]});
  launch("chain", {inputs[2]});
  drive_until([&] { return gpu.counts().records == tuning::max_streams + 2; });
  EXPECT_THAT(called, ::testing::ElementsAre("join", "chain"));
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, HoldNoJoinBackBehindOneThatIsOverdue) {
  const std::vector inputs = wide_inputs_in_a_crowd(3);
  std::vector<std::string> called;
  const auto launch = [&](const char* name, Dependencies after) {
    return gpu.launch([&called, name](Stream) { called.emplace_back(name); }, {.after = std::move(after)});
  };
  const Launch overdue = launch("overdue", {inputs[0], inputs[1]});
  drive_until([&] { return gpu.counts().records == tuning::max_streams + 1; });
  launch("join", {overdue, inputs[1]});
  launch("chain", {inputs[2]});
  drive_until([&] { return gpu.counts().records == tuning::max_streams + 3; });
  EXPECT_THAT(called, ::testing::ElementsAre("overdue", "join", "chain"));
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, KeepTheStreamOfAJoinThatIsHeldBackFromLongKernels) {
  const std::vector inputs = wide_inputs_in_a_crowd(2);
  const auto began = Clock::now();
  std::atomic<bool> was_called{false};
  gpu.launch([&](Stream) { was_called = true; }, {.after = inputs});
  tasks().launch(1, [&](std::size_t) { inputs_may_end = true; });
  drive_until([&] { return was_called || gpu.counts().records == 2 + crowd.size(); });
  EXPECT_TRUE(was_called || Clock::now() - began >= 2 * tuning::stay);  // A join that is so slow to come loses it.
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, LeaveAJoinItsStreamWhenTheWatcherComesLate) {
  const auto is_late = std::make_shared<std::atomic<bool>>(false);
  const auto was_called = std::make_shared<std::atomic<bool>>(false);
  gpu.before_queries([is_late, was_called, queries = std::size_t{0}]() mutable {
    if (!*is_late) return;
    if (++queries == 1) std::this_thread::sleep_for(3 * tuning::stay);
    // The next poll waits for the join, however slow its thread is.
    if (queries == tuning::max_streams * 3 / 2) await([&] { return was_called->load(); });
  });
  const Launch input = wide_inputs_in_a_crowd(1).front();
  gpu.kernel([] {}, {.after = {crowd[0]}});  // The join cannot continue that stream.
  gpu.launch([&](Stream) { *was_called = true; }, {.after = {input, crowd[0]}});
  tasks().launch(1, [&](std::size_t) { *is_late = inputs_may_end = true; });
  drive_until([&] { return was_called->load(); });
  expect_crowd_to_outlast();
}

TEST_P(ShortStreamsInOrder, TakeBackTheStreamOfAJoinThatIsCancelled) {
  const Launch join = gpu.kernel([] {}, {.after = wide_inputs_in_a_crowd(2)});
  tasks().launch(1, [&](std::size_t) {
    tasks().cancel(join);
    inputs_may_end = true;
  });
  drive_until([&] { return gpu.counts().records >= 2 + crowd.size(); });
  static_cast<void>(thrown<Cancelled>([&] { tasks().wait(join); }));
  expect_crowd_to_outlast();
}

class ShortStreamsAndOneWorker : public ShortStreams {};
WEFT_RUN_UNDER(ShortStreamsAndOneWorker, std::array{Variant::sleep}, 2);

TEST_P(ShortStreamsAndOneWorker, TakeBackTheStreamOfAJoinThatFindsNoThread) {
  const Launch join = gpu.kernel([] {}, {.after = wide_inputs_in_a_crowd(2)});
  {
    const Errand errand(tasks());  // The worker tries the older join first.
    inputs_may_end = true;
    const Stream theirs = gpu.foreign_stream();
    for (const Launch& one : std::exchange(crowd, {})) gpu.hand_over(one, theirs);
  }
  finish();
  EXPECT_EQ(join.status(), Status::done);
}

}  // namespace
}  // namespace weft::testing

#include "platform/step_count.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <cmath>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;

class Timeouts : public SystemTest {
 protected:
  std::string timeout_of(const Launch& launch) {
    return thrown<TimedOut>([&] { tasks().wait(launch); });
  }
};
WEFT_RUN_UNDER(Timeouts, all_variants, 2);

TEST_P(Timeouts, EndALaunchThatStillWaitsAndSayWhatFor) {
  const Event input = tasks().event({.name = "input"});
  const Launch parse = tasks().launch(1, nothing, {.name = "parse", .after = {input}});
  const auto start = std::chrono::steady_clock::now();
  const Launch late =
      tasks().launch(1, [](std::size_t) { FAIL(); }, {.name = "reply", .after = {parse}, .timeout = 5ms});
  const Launch after = tasks().launch(1, nothing, {.after = {late}});
  EXPECT_THAT(timeout_of(after), AllOf(HasSubstr("launch 'reply'"), HasSubstr("timed out after 5"),
                                       HasSubstr("waiting for event 'input'"), HasSubstr("had not been set")));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 5ms);
  EXPECT_EQ(late.status(), Status::cancelled);
  EXPECT_THROW(tasks().wait(late), Cancelled);
  input.set();
  tasks().wait(parse);
}

TEST_P(Timeouts, EndAWaitWhateverThePredecessorsDo) {
  const Event after_the_timeouts = tasks().event();
  const auto stuck = [&] { return tasks().launch(2, [&](std::size_t) { tasks().wait(after_the_timeouts); }); };
  EXPECT_THAT(timeout_of(tasks().launch(1, nothing, {.after = {stuck()}, .timeout = 5ms})), HasSubstr("timed out"));
  EXPECT_THROW(tasks().run(1, nothing, {.after = {stuck()}, .timeout = 5ms}), TimedOut);
  const Launch outside = stuck();
  const auto build = [&] { tasks().group([&] { tasks().launch(1, nothing, {.after = {outside}}); }); };
  tasks().wait(tasks().ended(tasks().group(build, {.timeout = 5ms})));
  after_the_timeouts.set();
  tasks().sync();
}

TEST_P(Timeouts, LeaveNothingBehindAnEventThatIsNeverSet) {
  const Event never = tasks().event();
  const std::size_t before = detail::nodes_in_use();
  std::vector<Launch> requests(50);
  for (int round = 0; round < 20; ++round) {
    for (Launch& request : requests)
      request = tasks().ended(tasks().launch(1, nothing, {.after = {never}, .timeout = 0s}));
    tasks().sync();
  }
  EXPECT_LT(detail::nodes_in_use() - before, 200);
  EXPECT_THAT(timeout_of(tasks().group([&] { tasks().ended(never, {.timeout = 1ms}); })), HasSubstr("timed out"));
  tasks().sync();
}

TEST_P(Timeouts, LeaveASyncToCoverThePredecessors) {
  const Event input = tasks().event();
  const Launch first = tasks().launch(1, nothing, {.after = {input}});
  EXPECT_THAT(timeout_of(tasks().launch(1, nothing, {.after = {first}, .timeout = 1ms})), HasSubstr("timed out"));
  const std::jthread setter([&] {
    std::this_thread::sleep_for(5ms);
    input.set();
  });
  tasks().sync();
  EXPECT_EQ(first.status(), Status::done);
}

TEST_P(Timeouts, EndAnEventAGpuLaunchAndAReplay) {
  StandInGpu gpu(tasks());
  const Event never = tasks().event({.name = "never"});
  EXPECT_THAT(timeout_of(tasks().event({.timeout = 1ms})), HasSubstr("it had not been set"));
  EXPECT_THAT(timeout_of(gpu.kernel([] { FAIL(); }, {.after = {never}, .timeout = 1ms})), HasSubstr("'never'"));
  std::atomic<int> calls{0};
  const Graph graph = tasks().record([&] { tasks().launch(1, [&](std::size_t) { ++calls; }); });
  EXPECT_THAT(timeout_of(tasks().replay(graph, {.after = {never}, .timeout = 1ms})), HasSubstr("'never'"));
  tasks().wait(tasks().replay(graph, {.timeout = 1h}));
  EXPECT_EQ(calls, 1);
}

TEST_P(Timeouts, AskARunningTaskToStop) {
  const auto until_stopped = [](std::size_t) { await(this_task::stop_requested); };
  EXPECT_THAT(timeout_of(tasks().launch(3, until_stopped, {.timeout = 10ms})), HasSubstr("timed out"));
  EXPECT_THAT(timeout_of(tasks().group([&] { tasks().launch(3, until_stopped); }, {.name = "g", .timeout = 10ms})),
              HasSubstr("group 'g'"));
  EXPECT_THROW(tasks().run(3, until_stopped, {.timeout = 10ms}), TimedOut);
  EXPECT_THROW(tasks().join([&] { until_stopped(0); }, [] {}, {.timeout = 10ms}), TimedOut);
  tasks().sync();
}

TEST_P(Timeouts, OfAGroupFreeATaskThatWaitsForItsEvent) {
  const auto ask = [&](std::size_t) { tasks().wait(tasks().event({.name = "answer"})); };
  EXPECT_THAT(timeout_of(tasks().group([&] { tasks().launch(1, ask); }, {.timeout = 20ms})), HasSubstr("timed out"));
  tasks().sync();
}

TEST_P(Timeouts, DoNothingToWhatEndsInTime) {
  std::atomic<int> calls{0};
  const auto count = [&](std::size_t) { ++calls; };
  tasks().wait(tasks().launch(2, count, {.timeout = 1h}));
  tasks().wait(tasks().group([&] { tasks().launch(2, count); }, {.timeout = std::chrono::hours::max()}));
  tasks().run(2, count, {.timeout = 1h});
  EXPECT_THROW(tasks().run(2, explode, {.timeout = 1h}), Boom);
  EXPECT_EQ(calls, 6);
  EXPECT_THROW(tasks().launch(1, count, {.timeout = 1.0s * NAN}), std::invalid_argument);
  EXPECT_THAT(timeout_of(tasks().event({.timeout = -1s})), HasSubstr("timed out"));
}

TEST_P(Timeouts, HoldThoughTheOptionsChangeDuringTheCall) {
  struct ClearsTimeoutWhenCopied {
    explicit ClearsTimeoutWhenCopied(LaunchOptions& of) : options(of) {}
    ClearsTimeoutWhenCopied(const ClearsTimeoutWhenCopied& other) : options(other.options) { options.timeout.reset(); }
    void operator()(std::size_t /*index*/) const {}
    LaunchOptions& options;
  };
  const Event never = tasks().event();
  LaunchOptions options{.after = {never}, .timeout = 1ms};
  const ClearsTimeoutWhenCopied body(options);
  const Launch late = tasks().launch(1, body, options);
  EXPECT_FALSE(options.timeout.has_value());
  EXPECT_THAT(timeout_of(late), HasSubstr("timed out after 1"));
  never.set();
}

TEST_P(Timeouts, ComeInOrderOfTheirDeadlines) {
  const Event far = tasks().event({.timeout = 1h});
  std::this_thread::sleep_for(2ms);
  EXPECT_THAT(timeout_of(tasks().event({.timeout = 1ms})), HasSubstr("timed out"));
  EXPECT_EQ(far.status(), Status::pending);
}

TEST_P(Timeouts, AndGroupsTakeLinearStepsWhetherPendingOrEnded) {
  constexpr std::size_t count = scaled(100'000);
  const std::uint64_t before = detail::search_steps;
  const Event gate = tasks().event();
  const Launch all = tasks().group([&] {
    for (std::size_t i = 0; i < count; ++i) {
      tasks().group([&] { tasks().launch(0, nothing, {.after = {gate}}); }, {.timeout = 1h});
      tasks().group([] {}, {.timeout = 1h});
    }
  });
  gate.set();
  EXPECT_EQ(all.status(), Status::done);
  EXPECT_THAT(detail::search_steps - before, AllOf(::testing::Gt(count), ::testing::Lt(20 * count)));
}

}  // namespace
}  // namespace weft::testing

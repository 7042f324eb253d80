#include "execution/core.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"
#include "support/scratch_folder.hpp"

#include <algorithm>
#include <csignal>
#include <regex>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ContainsRegex;
using ::testing::StartsWith;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

const detail::WatchdogLink& watchdog_of(TaskSystem& tasks) { return detail::Handles::core(tasks)->watchdog; }

void await_dozing_watchdog(TaskSystem& tasks) {
  await([&watchdog = watchdog_of(tasks)] { return watchdog.is_dozing.load(); });
}

/// Each test hangs until a report says what it expects. On a crowded machine an earlier one may catch the program on
/// its way there, so the first report of all need not be that one.
class Stalls : public ::testing::TestWithParam<Variant> {
 protected:
  [[nodiscard]] Options options_until(const std::string& opening) {
    return {.variant = GetParam(),
            .threads = 2,
            .log_callback =
                [this, opening](LogLevel level, std::string_view message) {
                  const std::string text(message);
                  if (released || level != LogLevel::warn || first_line(text).find(opening) == std::string::npos)
                    return;
                  report = text;
                  released = true;
                  released.notify_all();
                },
            .stall_after = 60ms};
  }

  static void wait_behind(TaskSystem& tasks, const Launch& culprit) {
    const Launch sum = tasks.launch(4, nothing, {.name = "sum", .after = {culprit}});
    tasks.wait(tasks.launch(1, nothing, {.name = "save", .after = {sum}}));
  }

  [[nodiscard]] std::jthread set_on_release(const Event& event) {
    return std::jthread([this, event] {
      released.wait(false);
      event.set();
    });
  }

  std::atomic<bool> released{false};
  std::string report;
};
INSTANTIATE_TEST_SUITE_P(, Stalls, ::testing::ValuesIn(all_variants),
                         [](const auto& variant) { return std::string(to_string(variant.param)); });

TEST_P(Stalls, NameAnEventThatIsNeverSet) {
  TaskSystem tasks(options_until("has not been set"));
  tasks.run(1, nothing, {.name = "warm up"});
  const Event file = tasks.event({.name = "file arrived"});
  const std::string line = std::to_string(__LINE__ - 1);
  const std::jthread setter = set_on_release(file);
  wait_behind(tasks, file);
  EXPECT_THAT(first_line(report),
              AllOf(StartsWith("stall: event 'file arrived'"), HasSubstr("stall_test.cpp:" + line)));
  EXPECT_THAT(report, ContainsRegex("behind it: 2 launches\n +launch 'sum' .*\n +launch 'save' "));
  EXPECT_THAT(report, ContainsRegex("waits for launch 'save' [^\n]*blocked"));
  EXPECT_THAT(report, ContainsRegex("last events:\n[^\n]*'warm up'[^\n]* ended"));
}

TEST_P(Stalls, AreSeenInAWaitForAnEventAloneAfterThePoolWasIdle) {
  TaskSystem tasks(options_until("event 'lonely'"));
  const Event lonely = tasks.event({.name = "lonely"});
  await_dozing_watchdog(tasks);
  const std::jthread setter = set_on_release(lonely);
  tasks.wait(lonely);
  EXPECT_THAT(report, HasSubstr("1 launch pending"));
}

TEST_P(Stalls, NameTheGroupsAroundALaunchAndTheFailureThatLeftAnEventUnset) {
  TaskSystem tasks(options_until("event 'answer'"));
  Event answer;
  const auto ask = [&] {
    answer = tasks.event({.name = "answer"});
    tasks.launch(1, [](std::size_t) { throw Boom("no connection"); }, {.name = "ask"});
    tasks.launch(1, nothing, {.after = {answer}});
  };
  const Launch request = tasks.group([&] { tasks.group(ask, {.name = "query"}); }, {.name = "request 17"});
  const std::jthread setter = set_on_release(answer);
  EXPECT_THROW(tasks.wait(request), Boom);
  EXPECT_THAT(report, ContainsRegex("\n  in group 'query' [^\n]*\n  in group 'request 17' "));
  EXPECT_THAT(report, ContainsRegex("a failure may have left an event unset: [^\n]*'ask'[^\n]*no connection"));
}

TEST_P(Stalls, NameAGroupThatNeedsItself) {
  TaskSystem tasks(options_until("can never end"));
  const Event built = tasks.event();
  Launch later;
  const auto add_member = [&](std::size_t) { tasks.launch(1, nothing, {.name = "member", .after = {later}}); };
  const Launch group = tasks.group([&] { tasks.launch(1, add_member, {.after = {built}}); }, {.name = "g"});
  later = tasks.launch(1, nothing, {.name = "later", .after = {group}});
  built.set();
  const std::jthread canceller([&] {
    released.wait(false);
    tasks.cancel(group);
  });
  EXPECT_THROW(tasks.wait(later), Cancelled);
  EXPECT_THAT(report, ContainsRegex("^stall: group 'g' [^\n]*\n  it holds launch 'member' [^\n]*\n"
                                    "  which depends on launch 'later' [^\n]*\n  which depends on group 'g'"));
}

TEST_P(Stalls, AreNotSeenBehindAnEventWithATimeoutUntilSomethingElseHangs) {
  Options options = options_until("stall");
  std::atomic<int> callbacks{0};
  options.stall_callback = [&](std::chrono::duration<double> /*length*/) { ++callbacks; };
  TaskSystem tasks(options);
  const Event request = tasks.event({.name = "request", .timeout = std::chrono::hours::max()});
  const Event forgotten = tasks.event({.name = "forgotten"});
  const std::jthread other([&] {
    std::this_thread::sleep_for(400ms);  // The length of the wait, several times `stall_after`.
    // The watchdog has finished a look at it once it begins the next.
    const std::atomic<std::uint32_t>& looks = watchdog_of(tasks).looks;
    await([&, judged = looks.load() + 2] { return looks.load() >= judged; });
    EXPECT_FALSE(released) << report;
    EXPECT_EQ(callbacks, 0);
    tasks.launch(1, nothing, {.after = {forgotten}});
    released.wait(false);
    forgotten.set();
    request.set();
  });
  wait_behind(tasks, request);
  EXPECT_THAT(report, StartsWith("stall: event 'forgotten'"));
}

TEST_P(Stalls, NameABlockedTaskAndItsIndex) {
  TaskSystem tasks(options_until("1 task blocked on something outside weft"));
  const auto read = [&](std::size_t index) {
    if (index == 5) released.wait(false);
  };
  wait_behind(tasks, tasks.launch(6, read, {.name = "read"}));
  EXPECT_THAT(report, StartsWith("stall: launch 'read'"));
  EXPECT_THAT(report, ContainsRegex("index 5 of launch 'read' [^\n]*, for [0-9.]+ m?s, blocked"));
}

TEST_P(Stalls, NameASpinningTaskBehindANestedWait) {
  TaskSystem tasks(options_until("1 task spinning or computing"));
  const auto iterate = [&](std::size_t) {
    while (!released) {
    }
  };
  const auto outer = [&](std::size_t) { tasks.wait(tasks.launch(1, iterate, {.name = "iterate"})); };
  tasks.launch(1, outer, {.name = "outer"});
  tasks.sync();
  EXPECT_THAT(report, StartsWith("stall: launch 'iterate'"));
  EXPECT_THAT(report, ContainsRegex("behind it: 1 launch\n +launch 'outer'"));
  EXPECT_THAT(report, Not(HasSubstr("deadlock")));
}

TEST_P(Stalls, NameATaskThatIsBlockedDeepInsideJoinsAndRuns) {
  TaskSystem tasks(options_until("1 task blocked on something outside weft"));
  const int line = __LINE__ + 1;
  const auto block = [&] { tasks.join([] {}, [&] { released.wait(false); }); };
  const std::function<void(int)> descend = [&](int depth) {
    tasks.run(1, [&](std::size_t) { depth == 0 ? block() : descend(depth - 1); }, {.name = "level"});
  };
  wait_behind(tasks, tasks.launch(1, [&](std::size_t) { descend(40); }, {.name = "outer"}));
  const std::string join = "launch \\([^ ]*stall_test.cpp:" + std::to_string(line) + "\\)";
  EXPECT_THAT(report, ContainsRegex("^stall: " + join));
  EXPECT_THAT(report, ContainsRegex("index 1 of " + join));
  EXPECT_THAT(report, ContainsRegex("× launch 'level' [^\n]*\n +launch 'outer'"));
}

TEST_P(Stalls, NameTheBatchOfACheapTaskThatBlocks) {
  TaskSystem tasks(options_until(GetParam() == Variant::serial ? "every thread is held" : "1 task blocked"));
  constexpr std::size_t culprit = 300'000;
  tasks.run(1'000'000, [&](std::size_t i) { i == culprit ? released.wait(false) : void(); }, {.name = "cheap"});
  if (GetParam() == Variant::serial) {
    EXPECT_THAT(report, HasSubstr("index 300000 of launch 'cheap'"));
    return;
  }
  std::smatch batch;
  ASSERT_TRUE(
      std::regex_search(report, batch, std::regex(R"((?:index|indices) (\d+)(?: to (\d+))? of launch 'cheap')")))
      << report;
  EXPECT_LE(std::stoul(batch[1]), culprit);
  EXPECT_GE(std::stoul(batch[batch[2].matched ? 2 : 1]), culprit);
}

TEST_P(Stalls, TellWhenEveryThreadIsHeld) {
  TaskSystem tasks(options_until("every thread is held while ready work waits"));
  tasks.run(8, [&](std::size_t) { released.wait(false); }, {.name = "barrier"});
  EXPECT_THAT(first_line(report), HasSubstr("the rest of the 8 tasks of launch 'barrier'"));
}

TEST_P(Stalls, NameAKernelWithItsDeviceAndStream) {
  TaskSystem tasks(options_until("is still running"));
  StandInGpu gpu(tasks, 3);
  wait_behind(tasks, gpu.kernel([&] { released.wait(false); }, {.name = "scan"}));
  EXPECT_THAT(first_line(report), AllOf(StartsWith("stall: GPU launch 'scan'"), HasSubstr("device 3, stream 0")));
}

TEST_P(Stalls, NameTheRightKernelOfAChain) {
  TaskSystem tasks(options_until("'k29'"));
  StandInGpu gpu(tasks);
  const Event start = tasks.event();
  Launch last = start;
  const StandInGpu::Step step = [&](std::size_t index, StandInGpu::Stream stream) {
    if (index == 29) StandInGpu::enqueue(stream, [&] { released.wait(false); });
    std::this_thread::sleep_for(200us);  // So that they prove short.
  };
  for (int i = 0; i < 40; ++i) last = gpu.launch_step(step, i, {.name = "k" + std::to_string(i), .after = {last}});
  start.set();
  tasks.wait(last);
  EXPECT_THAT(report, HasSubstr("behind it: 10 launches"));
}

TEST_P(Stalls, AreNotHiddenByUnrelatedWork) {
  TaskSystem tasks(options_until("event 'forgotten'"));
  const Event forgotten = tasks.event({.name = "forgotten"});
  const std::jthread other([&] {
    while (!released) tasks.wait(tasks.launch(2, nothing, {.name = "unrelated"}));
    forgotten.set();
  });
  wait_behind(tasks, forgotten);
  EXPECT_THAT(report, StartsWith("stall: event 'forgotten'"));
}

TEST_P(Stalls, FitAScreenHoweverMuchIsPending) {
  Options options = options_until("has not been set");
  const ScratchFolder folder;
  options.graph_file = folder.path("pending.dot");
  options.stall_after = 200ms;
  const std::size_t count = scaled(GetParam() == Variant::sleep ? 1'000'000 : 50'000);
  TaskSystem tasks(options);
  const Event gate = tasks.event({.name = "gate \"1\"\n\\"});
  Launch last = gate;
  for (std::size_t i = 0; i < count; ++i)
    last = tasks.launch(0, nothing, {.name = std::to_string(i % 99), .after = {last}});
  const std::string asked = tasks.report();
  const std::string dot = folder.read("pending.dot");
  const std::jthread setter = set_on_release(gate);
  tasks.wait(last);
  for (const std::string& text : {report, asked}) EXPECT_LT(std::ranges::count(text, '\n'), 25);
  EXPECT_THAT(asked, HasSubstr("behind it: " + std::to_string(count) + " launches"));
  EXPECT_THAT(dot, ContainsRegex(R"(label="event 'gate \\"1\\"[^ ]*\\\\' [^"]*: not set" color=red)"));
  EXPECT_THAT(dot, ContainsRegex("n[0-9]+ -> n[0-9]+ .color=red"));
}

TEST_P(Stalls, ShowAChainedTaskAsRunning) {
  const ScratchFolder folder;
  TaskSystem tasks({.variant = GetParam(), .threads = 2, .graph_file = folder.path("pending.dot")});
  const Event gate = tasks.event();
  const Launch first = tasks.launch(1, nothing, {.after = {gate}});
  const Launch second = tasks.launch(1, [&](std::size_t) { report = tasks.report(); }, {.name = "b", .after = {first}});
  tasks.launch(1, nothing, {.name = "c", .after = {second}});
  gate.set();
  tasks.sync();
  EXPECT_THAT(folder.read("pending.dot"),
              AllOf(ContainsRegex("'b' [^\n]*: running"), ContainsRegex("'c' [^\n]*: waiting")));
}

TEST_P(Stalls, ComeEverMoreRarelyAndCallBackThroughout) {
  LogBook log_book;
  std::atomic<int> calls{0};
  const auto on_stall = [&](std::chrono::duration<double> length) {
    ++calls;
    if (length < 600ms) return;
    released = true;
    released.notify_all();
  };
  {
    TaskSystem tasks(
        {.variant = GetParam(), .log_callback = log_book.callback(), .stall_after = 40ms, .stall_callback = on_stall});
    tasks.run(1, [&](std::size_t) { released.wait(false); });
  }
  const std::string log = log_book.take();
  int reports = 0;
  for (std::size_t at = 0; (at = log.find("stall: ", at)) != std::string::npos; ++at) ++reports;
  EXPECT_GE(reports, 2);
  EXPECT_LE(reports, 4);  // At 40, 120 and 360 ms, and perhaps at 1080.
  EXPECT_GE(calls, reports);
}

TEST_P(Stalls, AreNotSeenInWorkThatMovesOrInAnIdlePool) {
  LogBook log_book;
  {
    TaskSystem tasks({.variant = GetParam(), .threads = 2, .log_callback = log_book.callback(), .stall_after = 400ms});
    tasks.run(GetParam() == Variant::serial ? 60 : 120, [](std::size_t) { std::this_thread::sleep_for(10ms); });
    StandInGpu gpu(tasks);
    const Event start = tasks.event();
    Launch last = start;
    const StandInGpu::Step step = [](std::size_t, StandInGpu::Stream stream) {
      StandInGpu::enqueue(stream, [] { std::this_thread::sleep_for(35ms); });
      std::this_thread::sleep_for(200us);
    };
    for (int i = 0; i < 16; ++i) last = gpu.launch_step(step, i, {.after = {last}});
    start.set();
    tasks.wait(last);
    const Event unneeded = tasks.event();
    await_dozing_watchdog(tasks);
  }
  EXPECT_EQ(log_book.take(), "");
}

TEST_P(Stalls, AreReportedOnASignalIfTheProgramOptsIn) {
  Options options = options_until("report: launch 'read'");
  options.stall_after = 0s;
  options.report_signal = true;
  TaskSystem tasks(options);
  const auto read = [&](std::size_t) {
    std::raise(SIGUSR1);
    released.wait(false);
  };
  tasks.run(1, read, {.name = "read"});
  EXPECT_THAT(report, HasSubstr("index 0 of launch 'read'"));
}

TEST_P(Stalls, CanBeAskedForWhileWorkRaces) {
  TaskSystem tasks({.variant = GetParam(), .threads = 3});
  EXPECT_THAT(tasks.report(), StartsWith("report: nothing is pending"));
  StandInGpu gpu(tasks);
  std::atomic<bool> is_racing{false};
  const std::jthread launcher([&] {
    for (; !released; is_racing = true) {
      const Launch nested =
          tasks.launch(3, [&](std::size_t) { tasks.run(4, nothing, {.name = std::string(99, 'x')}); });
      tasks.wait(gpu.kernel([] {}, {.name = "second", .after = {gpu.kernel([] {}, {.after = {nested}})}}));
    }
  });
  await([&] { return is_racing.load(); });
  for (int i = 0; i < 4; ++i) EXPECT_THAT(tasks.report(), StartsWith("report: "));
  released = true;
}

TEST(Stall, ThatIsOverByItsReportBlamesNothingElse) {
  for (auto length = 90ms; length < 160ms; length += 15ms) {
    LogBook log_book;
    TaskSystem tasks({.threads = 2, .log_callback = log_book.callback(), .stall_after = 80ms});
    tasks.run(1, [&](std::size_t) { std::this_thread::sleep_for(length); }, {.name = "slow"});
    EXPECT_THAT(log_book.take(), Not(HasSubstr("nothing is")));
  }
}

TEST(Stall, MayEndTheProcessFromTheCallback) {
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto hang = [] {
    static TaskSystem tasks({.stall_after = 20ms, .stall_callback = [](auto) { std::exit(3); }});
    tasks.wait(tasks.event({.name = "never"}));
  };
  EXPECT_EXIT(hang(), ::testing::ExitedWithCode(3), "event 'never'");
}

TEST(LostWakeUp, IsCalledABugInWeft) {
  LogBook log_book;
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2, .log_callback = log_book.callback(), .stall_after = 40ms});
  // A searcher that is counted and never looks, as a bug in weft would leave.
  detail::ParkingLot& lot = detail::Handles::core(tasks)->lot;
  lot.begin_search();
  await([&] { return lot.has_sleepers(); });
  const Launch lost = tasks.launch(1, nothing, {.name = "lost"});
  await([&] { return !log_book.empty(); });
  lot.end_search();
  tasks.wait(lost);
  EXPECT_THAT(log_book.take(),
              StartsWith("stall: ready work waits beside idle workers, which is a bug in weft: launch 'lost'"));
}

}  // namespace
}  // namespace weft::testing

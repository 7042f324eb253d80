#include "runtime/fixture.hpp"

#include <memory>

namespace weft::testing {
namespace {

class Failures : public SystemTest {};
WEFT_RUN_UNDER(Failures, all_variants, 1, 2, 8);

TEST_P(Failures, SkipDependentsAndSpareTheRest) {
  const Event gate = tasks().event();
  const Launch bad = tasks().launch(5, explode, {.after = {gate}});
  const auto forbidden = [](std::size_t) { ADD_FAILURE() << "a dependent of a failure ran"; };
  const Launch early = tasks().launch(2, forbidden, {.after = {bad}});
  const Launch unrelated = tasks().launch(2, nothing, {.after = {gate}});
  gate.set();
  EXPECT_THROW(tasks().wait(early), Boom);
  const Launch late = tasks().launch(2, forbidden, {.after = {unrelated, early}});
  EXPECT_THROW(tasks().wait(late), Boom);
  EXPECT_THROW(tasks().wait(bad), Boom);
  EXPECT_THROW(tasks().run(2, forbidden, {.after = {bad}}), Boom);
  EXPECT_NO_THROW(tasks().sync());
  EXPECT_THAT((std::vector{bad.status(), early.status(), late.status(), unrelated.status()}),
              ElementsAre(Status::failed, Status::skipped, Status::skipped, Status::done));
}

TEST_P(Failures, DropUnstartedIndicesAndOutlastStartedOnes) {
  constexpr std::size_t count = std::size_t{1} << 40;  // It would not finish in a day.
  std::atomic<int> started{0};
  std::atomic<int> inside{0};
  const auto task = [&](std::size_t) {
    if (++started == 100) throw 42;
    ++inside;
    std::this_thread::yield();
    --inside;
  };
  EXPECT_THROW(tasks().run(count, task), int);
  EXPECT_EQ(inside, 0);
  started = 0;
  EXPECT_THROW(tasks().wait(tasks().launch(count, task)), int);
  EXPECT_EQ(inside, 0);
}

TEST_P(Failures, StillEndOnlyAfterEveryPredecessor) {
  const Event slow = tasks().event();
  const Launch bad = tasks().launch(1, explode);
  const auto token = std::make_shared<int>();
  const Launch skipped = tasks().launch(1, [token](std::size_t) {}, {.after = {bad, slow}});
  const Launch cancelled = tasks().launch(1, explode, {.after = {slow}});
  tasks().cancel(cancelled);
  EXPECT_THROW(tasks().wait(bad), Boom);
  EXPECT_EQ(skipped.status(), Status::pending);
  EXPECT_EQ(cancelled.status(), Status::pending);
  slow.set();
  EXPECT_THROW(tasks().wait(skipped), Boom);
  EXPECT_THROW(tasks().wait(cancelled), Cancelled);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_P(Failures, SyncThrowsTheFirstUnreportedAndLogsTheOthers) {
  const auto fail_with = [&](const char* message) {
    const Event cause = tasks().event({.name = message});
    Launch dependent = tasks().launch(1, nothing, {.after = {cause}});
    cause.fail(Boom(message));
    return dependent;
  };
  const Launch reported = fail_with("one");
  fail_with("two");
  fail_with("three");
  EXPECT_THROW(tasks().wait(reported), Boom);
  EXPECT_EQ(thrown<Boom>([&] { tasks().sync(); }), "two");
  EXPECT_THAT(log_book.take(), AllOf(HasSubstr("event 'three'"), Not(HasSubstr("one")), Not(HasSubstr("two"))));
  EXPECT_NO_THROW(tasks().sync());
}

TEST_P(Failures, ReachEverySyncInProgress) {
  // Each caller proves that it is in its sync by running a task there, which holds it until all are.
  constexpr std::size_t callers = 4;
  static thread_local bool is_caller = false;
  std::atomic<std::size_t> syncing{0};
  for (std::size_t i = 0; i < callers + threads(); ++i) {
    tasks().launch(1, [&](std::size_t) {
      if (std::exchange(is_caller, false)) ++syncing;
      await([&] { return syncing == callers; });
    });
  }
  const Launch bad = tasks().launch(1, explode);
  std::atomic<std::size_t> caught{0};
  std::vector<std::jthread> running(callers);
  for (std::jthread& caller : running) {
    caller = std::jthread([&] {
      is_caller = true;
      if (thrown<Boom>([&] { tasks().sync(); }) == "boom") ++caught;
    });
  }
  running.clear();
  EXPECT_EQ(caught, callers);
}

TEST_P(Failures, ThatNobodySawAreLoggedAtTheEnd) {
  tasks().launch(1, explode, {.name = "forgotten"});
  tasks().event({.name = "lone"}).fail(Boom("no file"));
  destroy();
  EXPECT_THAT(log_book.take(), AllOf(HasSubstr("launch 'forgotten'"), HasSubstr("boom"), HasSubstr("no file")));
}

TEST_P(Failures, OfAnEventCountOnlyIfFirst) {
  const Event failed = tasks().event();
  failed.fail(Boom("first"));
  failed.fail(Boom("second"));
  failed.set();
  EXPECT_EQ(failed.status(), Status::failed);
  EXPECT_EQ(thrown<Boom>([&] { tasks().wait(failed); }), "first");
  const Event set = tasks().event();
  set.set();
  set.fail(Boom());
  tasks().cancel(set);
  EXPECT_EQ(set.status(), Status::done);
}

TEST_P(Failures, CancellingAnEventEndsIt) {
  const Event event = tasks().event({.name = "input"});
  const Launch dependent = tasks().launch(1, explode, {.after = {event}});
  tasks().cancel(event);
  EXPECT_THAT(thrown<Cancelled>([&] { tasks().sync(); }), HasSubstr("event 'input'"));
  EXPECT_EQ(event.status(), Status::cancelled);
  EXPECT_EQ(dependent.status(), Status::skipped);
}

TEST_P(Failures, CancellingDropsTheRestOfARunningLaunch) {
  const Event built = tasks().event();
  Launch launch;
  launch = tasks().launch(std::size_t{1} << 40, [&](std::size_t) { tasks().cancel(launch); }, {.after = {built}});
  built.set();
  EXPECT_THROW(tasks().wait(launch), Cancelled);
  EXPECT_EQ(launch.status(), Status::cancelled);
}

TEST_P(Failures, CancellingDoesNotReachANestedRun) {
  const Event built = tasks().event();
  std::atomic<int> inner{0};
  Launch outer;
  outer = tasks().launch(1,
                         [&](std::size_t) {
                           tasks().run(500, [&](std::size_t) {
                             if (inner++ == 0) tasks().cancel(outer);
                           });
                         },
                         {.after = {built}});
  built.set();
  EXPECT_THROW(tasks().wait(outer), Cancelled);
  EXPECT_EQ(inner, 500);
}

TEST_P(Failures, OfAnEventReachSyncThroughADependentThatHasFailedAlready) {
  const Launch bad = tasks().launch(1, explode);
  EXPECT_THROW(tasks().wait(bad), Boom);
  const Event event = tasks().event();
  tasks().launch(1, nothing, {.after = {bad, event}});
  event.fail(Boom("the event's"));
  EXPECT_EQ(thrown<Boom>([&] { tasks().sync(); }), "the event's");
}

TEST_P(Failures, LetASkippedClosuresDestructorWaitForASibling) {
  const Event cause = tasks().event();
  const Launch before = tasks().launch(1, nothing, {.after = {cause}});
  Launch after;
  std::string seen;
  std::shared_ptr<void> guard(nullptr, [&](void*) {
    for (const Launch& sibling : {before, after}) seen += thrown<Boom>([&] { tasks().wait(sibling); });
  });
  const Launch guarded = tasks().launch(1, [kept = std::move(guard)](std::size_t) {}, {.after = {cause}});
  after = tasks().launch(1, nothing, {.after = {cause}});
  cause.fail(Boom());
  EXPECT_THROW(tasks().wait(guarded), Boom);
  EXPECT_EQ(seen, "boomboom");
}

TEST_P(Failures, AreNotKeptWithoutBoundWhenNobodySyncs) {
  const auto token = std::make_shared<int>();
  struct Counted {
    std::shared_ptr<int> token;
  };
  for (int i = 0; i < 5000; ++i) {
    const Event cause = tasks().event();
    tasks().launch(1, nothing, {.after = {cause}});
    cause.fail(i == 0 ? std::make_exception_ptr(Boom()) : std::make_exception_ptr(Counted{token}));
  }
  EXPECT_LT(token.use_count(), 1000);
  EXPECT_THROW(tasks().sync(), Boom);
  EXPECT_THAT(log_book.take(), HasSubstr("more failures"));
}

}  // namespace
}  // namespace weft::testing

#include "runtime/destructor_watch.hpp"
#include "runtime/fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace weft::testing {
namespace {

class Lifetime : public SystemTest {};
WEFT_RUN_UNDER(Lifetime, all_variants, 1, 2, 8);

TEST_P(Lifetime, TheDestructorFinishesWorkThatHandlesOutlive) {
  std::atomic<int> calls{0};
  const Event set_by_task = tasks().event();
  const Launch waiting = tasks().launch(4, [&](std::size_t) { ++calls; }, {.after = {set_by_task}});
  const DestructorWatch destructor(tasks());
  tasks().launch(1, [&](std::size_t) {
    destructor.await_checks();
    tasks().launch(1, [&](std::size_t) { set_by_task.set(); });
  });
  const Event unused = tasks().event();
  destroy();
  EXPECT_EQ(calls, 4);
  EXPECT_EQ(waiting.status(), Status::done);
  unused.set();
  EXPECT_EQ(unused.status(), Status::failed);
}

TEST_P(Lifetime, TheDestructorFailsEventsThatNothingCanSet) {
  const Event event = tasks().event({.name = "file arrived"});
  const Launch dependent = tasks().launch(1, explode, {.after = {event}});
  destroy();
  EXPECT_EQ(event.status(), Status::failed);
  EXPECT_EQ(dependent.status(), Status::skipped);
  EXPECT_THAT(log_book.take(), HasSubstr("destroyed before event 'file arrived'"));
}

TEST_P(Lifetime, TheDestructorFreesTasksThatWaitForSuchEvents) {
  std::atomic<std::size_t> released{0};
  tasks().launch(2 * threads(), [&](std::size_t) {
    if (thrown<Cancelled>([&] { tasks().wait(tasks().event()); }).starts_with("the TaskSystem")) ++released;
  });
  destroy();
  EXPECT_EQ(released, 2 * threads());
}

TEST_P(Lifetime, TheDestructorLetsADeadlockBreakBeforeItFailsEvents) {
  const Event built = tasks().event();
  const Event recovered = tasks().event();
  Launch self;
  const auto recover = [&](std::size_t) {
    if (!thrown<Deadlock>([&] { tasks().wait(self); }).empty()) recovered.set();
  };
  self = tasks().launch(1, recover, {.after = {built}});
  built.set();
  destroy();
  EXPECT_EQ(recovered.status(), Status::done);
  EXPECT_THAT(log_book.take(), HasSubstr("deadlock"));
}

TEST_P(Lifetime, SystemsComeAndGoWhileTasksLaunchTasks) {
  destroy();
  const std::size_t rounds = scaled(threads() == 8 ? 500 : 2000);
  std::atomic<std::size_t> leaves{0};
  std::function<void(TaskSystem&, int)> branch = [&](TaskSystem& system, int depth) {
    if (depth == 0) {
      ++leaves;
    } else {
      system.launch(2, [&, depth](std::size_t) { branch(system, depth - 1); });
    }
  };
  for (std::size_t round = 0; round < rounds; ++round) {
    TaskSystem system(options());
    if (round % 2 == 0) branch(system, 3);
  }
  EXPECT_EQ(leaves, rounds / 2 * 8);
}

TEST_P(Lifetime, AnEventMayBeSetAsItsSystemIsDestroyed) {
  destroy();
  for (int round = 0; round < 100; ++round) {
    std::jthread setter;
    TaskSystem system(options());
    const Event event = system.event();
    const Launch last = system.launch(2, nothing, {.after = {event}});
    setter = std::jthread([event] { event.set(); });
    system.wait(last);
    EXPECT_EQ(last.status(), Status::done);
  }
}

TEST_P(Lifetime, AChildProcessGetsAClearError) {
  if (sanitized) GTEST_SKIP() << "a sanitizer's allocator may stay locked in the child of a process with threads";
  tasks().run(8, nothing);
  const pid_t child = fork();
  if (child == 0) {
    const bool clear = thrown<std::logic_error>([&] { tasks().run(8, nothing); }).find("fork") != std::string::npos;
    destroy();
    int calls = 0;
    TaskSystem({.variant = variant()}).run(1, [&](std::size_t) { ++calls; });
    _exit(clear && calls == 1 ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  tasks().run(8, nothing);
}

}  // namespace
}  // namespace weft::testing

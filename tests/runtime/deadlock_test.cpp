#include "runtime/fixture.hpp"

#include <memory>

namespace weft::testing {
namespace {

class Deadlocks : public SystemTest {
 protected:
  /// The message that `launch` fails with, which the log must hold too.
  std::string cycle_at(const Launch& launch) {
    std::string message = thrown<Deadlock>([&] { tasks().wait(launch); });
    EXPECT_THAT(log_book.take(), HasSubstr(message));
    return message;
  }
};
WEFT_RUN_UNDER(Deadlocks, all_variants, 1, 2, 8);

TEST_P(Deadlocks, ATaskThatWaitsForItsDependent) {
  const Event built = tasks().event();
  Launch last;
  const int line = __LINE__ + 1;
  const Launch first = tasks().launch(1, [&](std::size_t) { tasks().wait(last); }, {.name = "first", .after = {built}});
  const Launch middle = tasks().launch(1, nothing, {.name = "middle", .after = {first}});
  last = tasks().launch(1, nothing, {.name = "last", .after = {middle}});
  built.set();
  EXPECT_THAT(cycle_at(last), AllOf(HasSubstr("a task of launch 'first' (" __FILE__ ":" + std::to_string(line) + ")\n"),
                                    HasSubstr("waits for launch 'last'"), HasSubstr("which depends on launch 'middle'"),
                                    HasSubstr("which depends on launch 'first'")));
}

TEST_P(Deadlocks, AWideLaunchThatWaitsForItself) {
  static thread_local int depth = 0;
  std::atomic<bool> stacked{false};
  const Event built = tasks().event();
  Launch self;
  self = tasks().launch(10'000,
                        [&](std::size_t) {
                          if (++depth > 1) stacked = true;
                          const std::shared_ptr<void> leave(nullptr, [](void*) { --depth; });
                          tasks().wait(self);
                        },
                        {.name = "self", .after = {built}});
  built.set();
  EXPECT_THAT(cycle_at(self), HasSubstr("waits for launch 'self'"));
  EXPECT_FALSE(stacked);
}

TEST_P(Deadlocks, ATaskThatSyncs) {
  EXPECT_THAT(cycle_at(tasks().launch(1, [&](std::size_t) { tasks().sync(); }, {.name = "syncer"})),
              AllOf(HasSubstr("launch 'syncer'"), HasSubstr("calls sync")));
}

TEST_P(Deadlocks, TwoTasksThatWaitForEachOther) {
  const Event built = tasks().event();
  Launch second;
  const Launch first = tasks().launch(1, [&](std::size_t) { tasks().wait(second); }, {.name = "a", .after = {built}});
  second = tasks().launch(1, [&](std::size_t) { tasks().wait(first); }, {.name = "b", .after = {built}});
  built.set();
  EXPECT_THAT(cycle_at(first), AllOf(HasSubstr("launch 'a'"), HasSubstr("launch 'b'")));
  EXPECT_THROW(tasks().wait(second), Deadlock);
}

TEST_P(Deadlocks, ACycleThroughANestedRun) {
  const Event built = tasks().event();
  Launch outer;
  outer = tasks().launch(
      1, [&](std::size_t) { tasks().run(16, [&](std::size_t) { tasks().wait(outer); }, {.name = "inner"}); },
      {.name = "outer", .after = {built}});
  built.set();
  EXPECT_THAT(cycle_at(outer), AllOf(HasSubstr("launch 'outer'"), HasSubstr("launch 'inner'")));
}

TEST_P(Deadlocks, ACycleThroughJoins) {
  const Event built = tasks().event();
  Launch outer;
  const int line = __LINE__ + 1;
  const auto inner = [&] { tasks().join([] { std::this_thread::yield(); }, [&] { tasks().wait(outer); }); };
  outer = tasks().launch(1, [&](std::size_t) { tasks().join([] {}, inner, {.name = "halves"}); },
                         {.name = "outer", .after = {built}});
  built.set();
  EXPECT_THAT(cycle_at(outer), AllOf(HasSubstr("a task of launch (" __FILE__ ":" + std::to_string(line) + ")\n"),
                                     HasSubstr("waits for launch 'outer'"), HasSubstr("waits for launch 'halves'")));
}

}  // namespace
}  // namespace weft::testing

#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

namespace weft::testing {
namespace {

class Groups : public SystemTest {};
WEFT_RUN_UNDER(Groups, all_variants, 1, 4);

TEST_P(Groups, HoldAllThatTheirBuildAndTheirTasksLaunch) {
  StandInGpu gpu(tasks());
  std::atomic<int> calls{0};
  const auto count = [&](std::size_t) { ++calls; };
  const Graph recorded = tasks().record([&] { tasks().launch(2, count); });
  const Launch group = tasks().group([&] {
    tasks().launch(3, [&](std::size_t) { tasks().launch(1, [&](std::size_t) { tasks().launch(1, count); }); });
    tasks().group([&] { gpu.kernel([&] { ++calls; }); });
    tasks().replay(recorded);
    tasks().run(4, [&](std::size_t) { tasks().launch(1, count); });
  });
  tasks().wait(tasks().launch(1, [&](std::size_t) { EXPECT_EQ(calls, 10); }, {.after = {group}}));
  EXPECT_EQ(group.status(), Status::done);
}

TEST_P(Groups, ThatAreEmptyEndAtOnceOrWithTheirPredecessors) {
  EXPECT_EQ(tasks().group([] {}).status(), Status::done);
  const Event gate = tasks().event();
  const Launch group = tasks().group([] {}, {.after = {gate}});
  EXPECT_EQ(group.status(), Status::pending);
  gate.set();
  EXPECT_EQ(group.status(), Status::done);
}

TEST_P(Groups, StartTheirMembersAfterTheirPredecessors) {
  StandInGpu gpu(tasks());
  const Event gate = tasks().event();
  std::atomic<bool> is_open{false};
  std::atomic<int> calls{0};
  const auto check = [&](std::size_t) { calls += is_open ? 1 : 100; };
  const Graph recorded = tasks().record([&] { tasks().launch(1, check); });
  const Launch group = tasks().group(
      [&] {
        tasks().launch(2, check);
        tasks().group([&] { gpu.kernel([&] { check(0); }); });
        tasks().replay(recorded);
        tasks().launch(0, nothing);
      },
      {.after = {gate}});
  tasks().run(8, nothing);
  is_open = true;
  gate.set();
  tasks().wait(group);
  EXPECT_EQ(calls, 4);
}

TEST_P(Groups, AreSkippedWithTheirMembersWhenAPredecessorFails) {
  Launch member;
  const Launch group = tasks().group([&] { member = tasks().launch(1, [](std::size_t) { FAIL(); }); },
                                     {.after = {tasks().launch(1, explode)}});
  EXPECT_THROW(tasks().wait(group), Boom);
  EXPECT_EQ(group.status(), Status::skipped);
  EXPECT_EQ(member.status(), Status::skipped);
}

TEST_P(Groups, NeitherWaitForOtherWorkNorSeeItsFailures) {
  const Event never = tasks().event();
  tasks().launch(1, nothing, {.after = {never}});
  const Launch unrelated = tasks().launch(1, explode);
  std::atomic<int> calls{0};
  tasks().run(
      3, [&](std::size_t) { tasks().wait(tasks().group([&] { tasks().launch(5, [&](std::size_t) { ++calls; }); })); });
  EXPECT_EQ(calls, 15);
  never.set();
  EXPECT_THROW(tasks().sync(), Boom);
}

TEST_P(Groups, FailWithTheirFirstFailureThatNoWaitHasReported) {
  std::atomic<int> calls{0};
  const Launch group = tasks().group([&] {
    const auto handle = [&](std::size_t) { EXPECT_THROW(tasks().wait(tasks().launch(1, explode)), Boom); };
    const Launch handled = tasks().launch(1, handle);
    const Launch bad = tasks().launch(1, [](std::size_t) { throw Boom("unseen"); }, {.after = {handled}});
    tasks().launch(1, nothing, {.after = {bad}});
    tasks().launch(4, [&](std::size_t) { ++calls; });
  });
  EXPECT_EQ(thrown<Boom>([&] { tasks().wait(group); }), "unseen");
  EXPECT_EQ(group.status(), Status::failed);
  EXPECT_EQ(calls, 4);
  tasks().sync();
}

TEST_P(Groups, FailWithAFailureFromOutsideUnlessTheyHaveSeenIt) {
  for (const std::size_t seen : {1, 40}) {
    std::vector<Event> inputs(40);
    for (Event& input : inputs) input = tasks().event();
    const Launch group = tasks().group([&] {
      std::vector<Launch> members;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        members.push_back(tasks().launch(1, nothing, {.after = {inputs[i]}}));
        inputs[i].fail(Boom(std::to_string(i)));
      }
      for (const Launch& member : std::span(members).first(seen)) EXPECT_THROW(tasks().wait(member), Boom);
      tasks().launch(1, nothing, {.after = {inputs[0]}});
    });
    EXPECT_EQ(thrown<Boom>([&] { tasks().wait(group); }), seen == 1 ? "1" : "(nothing was thrown)");
    for (const Event& input : inputs) tasks().ended(input);
  }
}

TEST_P(Groups, LogTheirOtherFailures) {
  const Launch group = tasks().group([&] {
    tasks().launch(1, explode);
    tasks().launch(1, explode);
  });
  EXPECT_THROW(tasks().wait(group), Boom);
  EXPECT_THAT(log_book.take(), HasSubstr("boom"));
  tasks().sync();
}

TEST_P(Groups, PassAFailureOutwardsAndToASync) {
  const Launch outer = tasks().group([&] { tasks().group([&] { tasks().launch(1, explode); }); });
  EXPECT_THROW(tasks().sync(), Boom);
  EXPECT_EQ(outer.status(), Status::failed);
}

TEST_P(Groups, WhoseBuildThrowsFailWithThatAndCancelWhatItLaunched) {
  const Event never = tasks().event();
  Launch member;
  const Launch group = tasks().group([&] {
    member = tasks().launch(1, nothing, {.after = {never}});
    throw Boom("in build");
  });
  EXPECT_EQ(thrown<Boom>([&] { tasks().wait(group); }), "in build");
  EXPECT_EQ(group.status(), Status::failed);
  EXPECT_EQ(member.status(), Status::cancelled);
  never.set();
  tasks().sync();
}

TEST_P(Groups, AreCancelledAtEveryDepthAndSoAreLaterMembers) {
  StandInGpu gpu(tasks());
  const Event outside = tasks().event();
  std::vector<Launch> members;
  Launch late;
  const Launch group = tasks().group([&](const Launch& self) {
    members.push_back(tasks().group([&] {
      members.push_back(tasks().event());
      members.push_back(tasks().launch(1, nothing, {.after = {outside}}));
      members.push_back(gpu.kernel([] {}, {.after = {outside}}));
    }));
    tasks().launch(1, [&, self](std::size_t) {
      EXPECT_FALSE(this_task::stop_requested());
      tasks().cancel(self);
      EXPECT_TRUE(this_task::stop_requested());
      late = tasks().launch(1, [](std::size_t) { FAIL(); });
    });
  });
  EXPECT_THROW(tasks().wait(group), Cancelled);
  members.insert(members.end(), {late, group});
  for (const Launch& member : members) EXPECT_EQ(member.status(), Status::cancelled);
  EXPECT_EQ(outside.status(), Status::pending);
  outside.set();
  tasks().sync();
}

TEST_P(Groups, ThatAreCancelledStopANestedRunOrJoin) {
  std::atomic<std::size_t> calls{0};
  const Launch group = tasks().group([&](const Launch& self) {
    tasks().launch(1, [&, self](std::size_t) {
      const auto slow = [&](std::size_t) {
        ++calls;
        tasks().cancel(self);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      };
      EXPECT_THROW(tasks().run(200, slow), Cancelled);
      EXPECT_THROW(tasks().join([] { FAIL(); }, [] { FAIL(); }), Cancelled);
    });
  });
  EXPECT_THROW(tasks().wait(group), Cancelled);
  EXPECT_LE(calls, threads());
}

TEST_P(Groups, LeaveTheCancellingOfALaunchAsItIs) {
  EXPECT_FALSE(this_task::stop_requested());
  const Event gate = tasks().event();
  std::atomic<int> calls{0};
  Launch self;
  const auto task = [&](std::size_t) {
    tasks().cancel(self);
    tasks().run(20, [&](std::size_t) { calls += this_task::stop_requested() ? 1 : 0; });
  };
  self = tasks().launch(1, task, {.after = {gate}});
  gate.set();
  EXPECT_THROW(tasks().wait(self), Cancelled);
  EXPECT_EQ(calls, 20);
}

TEST_P(Groups, RefuseToWaitForThemselves) {
  const Launch by_edge = tasks().group([&](const Launch& self) { tasks().launch(1, nothing, {.after = {self}}); });
  EXPECT_THAT(thrown<std::invalid_argument>([&] { tasks().wait(by_edge); }), HasSubstr("which it is in"));
  const Launch by_task = tasks().group(
      [&](const Launch& self) { tasks().launch(1, [&, self](std::size_t) { tasks().wait(self); }, {.name = "m"}); });
  EXPECT_THAT(thrown<Deadlock>([&] { tasks().wait(by_task); }), HasSubstr("which holds launch 'm'"));
  const Launch by_build = tasks().group([&](const Launch& self) { tasks().wait(self); }, {.name = "g"});
  EXPECT_THAT(thrown<Deadlock>([&] { tasks().wait(by_build); }), HasSubstr("the build of group 'g'"));
  EXPECT_THAT(log_book.take(), HasSubstr("deadlock"));
}

TEST_P(Groups, CannotBeRecorded) {
  const auto refusal = [&](auto build) { return thrown<std::logic_error>([&] { return tasks().record(build); }); };
  EXPECT_THAT(refusal([&] { tasks().group([] {}); }), HasSubstr("group cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().flow([] {}); }), HasSubstr("flow cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().ended({}); }), HasSubstr("ended cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().async([] {}); }), HasSubstr("async cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().launch(1, nothing, {.timeout = std::chrono::seconds(1)}); }),
              HasSubstr("timeout cannot be recorded"));
}

TEST_P(Groups, NestToAnyDepthWithNoStack) {
  const Event gate = tasks().event();
  const Event deepest = tasks().event();
  std::function<void(std::size_t)> nest = [&](std::size_t left) {
    tasks().group([&] {
      if (left != 0) return static_cast<void>(tasks().launch(1, [&, left](std::size_t) { nest(left - 1); }));
      tasks().launch(1, nothing, {.after = {gate}});
      deepest.set();
    });
  };
  const Launch outer = tasks().group([&] { nest(variant() == Variant::spawn ? 500 : scaled(100'000)); });
  tasks().wait(deepest);
  tasks().cancel(outer);
  EXPECT_THROW(tasks().wait(outer), Cancelled);
  gate.set();
}

TEST_P(Groups, EndThoughTheThreadOfTheirLastMemberGoesOnToOtherWork) {
  for (const int depth_of_other_work : {0, 1, 2}) {
    const Event gate = tasks().event();
    Launch last = gate;
    const Launch outer = tasks().group([&] {
      for (int inner = 0; inner < 3; ++inner) {
        tasks().group([&] { last = tasks().launch(1, nothing, {.after = {last}}); });
      }
    });
    const auto look = [&](std::size_t) { await([&] { return outer.status() == Status::done; }); };
    const std::function<void(int)> nest = [&](int left) {
      left == 0 ? tasks().launch(1, look, {.after = {last}}) : tasks().group([&] { nest(left - 1); });
    };
    nest(depth_of_other_work);
    gate.set();
    tasks().sync();
    EXPECT_EQ(outer.status(), Status::done);
  }
}

TEST_P(Groups, EndedIsDoneWhateverBecameOfItsLaunch) {
  std::vector<std::size_t> written;
  Launch last;
  for (std::size_t frame = 0; frame < 40; ++frame) {
    const Launch decoded = tasks().launch(1, [frame](std::size_t) { frame == 5 ? throw Boom() : void(); });
    const auto write = [&, frame, decoded](std::size_t) {
      if (!decoded.error()) written.push_back(frame);
    };
    last = tasks().launch(1, write, {.after = {tasks().ended(decoded), last}});
  }
  tasks().sync();
  EXPECT_EQ(written.size(), 39);
  EXPECT_TRUE(std::ranges::is_sorted(written));
  EXPECT_EQ(tasks().ended({}).status(), Status::done);
  tasks().wait(tasks().group([&] { tasks().ended(tasks().launch(1, explode)); }));
  EXPECT_THROW(tasks().wait(tasks().ended({}, {.after = {tasks().launch(1, explode)}})), Boom);
}

TEST_P(Groups, ErrorIsWhatAWaitWouldThrowAndReportsNothing) {
  const Event event = tasks().event();
  const Launch skipped = tasks().launch(1, nothing, {.after = {event}});
  EXPECT_EQ(skipped.error(), nullptr);
  event.fail(Boom("why"));
  EXPECT_EQ(thrown<Boom>([&] { std::rethrow_exception(skipped.error()); }), "why");
  EXPECT_EQ(to_string(skipped.status()), "skipped");
  EXPECT_EQ(Launch().error(), nullptr);
  EXPECT_THROW(tasks().sync(), Boom);
}

}  // namespace
}  // namespace weft::testing

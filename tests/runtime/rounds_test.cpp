// replay_while, on the host and on the stand-in device.

#include "runtime/device_fixture.hpp"

namespace weft::testing {
namespace {

class Rounds : public StandInTest {
 protected:
  /// A round adds 1 and then doubles, so `value` tells how many there were and that each was in order.
  Graph on_both() {
    return tasks().record([&] {
      const Launch added = tasks().launch(1, [&](std::size_t) { ++value; });
      gpu.kernel([&] { value *= 2; }, {.after = {added}, .writes = {Region::of(value)}});
    });
  }
  /// The same in two parts, which clears the flag past 100.
  Graph on_device() {
    return tasks().record([&] {
      const Launch added = gpu.kernel([&] { ++value; });
      gpu.kernel([&] { keep_going = (value *= 2) <= 100 ? 1 : 0; }, {.after = {added}, .writes = {Region::of(value)}});
      gpu.kernel([&] { ++rounds; });
    });
  }

  int value = 0;
  int rounds = 0;
  int keep_going = 1;
};
WEFT_RUN_UNDER(Rounds, all_variants, 1, 4);

TEST_P(Rounds, AreAskedForBeforeEach) {
  std::vector<int> seen;
  const Event gate = tasks().event();
  const auto token = std::make_shared<int>();
  const auto condition = [&, token] { return seen.emplace_back(value) < 20; };
  const Launch loop = tasks().replay_while(on_both(), condition, {.after = {gate}});
  value = 1;
  gate.set();
  tasks().wait(loop);
  EXPECT_THAT(seen, ElementsAre(1, 4, 10, 22));
  EXPECT_EQ(token.use_count(), 2);
  tasks().wait(tasks().replay_while(on_both(), [] { return false; }));
  EXPECT_EQ(value, 22);
}

TEST_P(Rounds, TakeTheirPlaceAmongTheReplaysAndInAFlow) {
  const Graph step = on_both();
  tasks().replay(step);
  tasks().replay_while(step, [&] { return value == 2 || value == 6; });
  tasks().wait(tasks().replay(step));
  EXPECT_EQ(value, 30);
  tasks().wait(tasks().flow([&] {
    tasks().launch(1, [&](std::size_t) { value = 0; }, {.writes = {Region::of(value)}});
    tasks().replay_while(step, [&] { return value < 5; });
    tasks().launch(1, [&](std::size_t) { rounds = value; }, {.reads = {Region::of(value)}});
  }));
  EXPECT_EQ(rounds, 6);
}

TEST_P(Rounds, NeedNoStackHoweverMany) {
  const Graph step = tasks().record([&] { tasks().launch(1, [&](std::size_t) { ++rounds; }); });
  const int count = variant() == Variant::spawn ? 300 : static_cast<int>(scaled(30'000));
  tasks().run(1, [&](std::size_t) { tasks().wait(tasks().replay_while(step, [&] { return rounds < count; })); });
  EXPECT_EQ(rounds, count);
}

TEST_P(Rounds, EndWithAFailureOrAStop) {
  const Graph step = tasks().record([&] {
    tasks().launch(1, [&](std::size_t) {
      if (++rounds == 3) throw Boom();
    });
  });
  const auto always = [] { return true; };
  EXPECT_THROW(tasks().wait(tasks().replay_while(step, always)), Boom);
  EXPECT_EQ(rounds, 3);
  EXPECT_THROW(tasks().wait(tasks().replay_while(step, []() -> bool { throw Boom(); })), Boom);
  const Launch endless = tasks().replay_while(step, always);
  tasks().cancel(endless);
  EXPECT_THROW(tasks().wait(endless), Cancelled);
  EXPECT_THROW(tasks().wait(tasks().replay_while(step, always, {.timeout = std::chrono::milliseconds(2)})), TimedOut);
  const int before = rounds;
  tasks().wait(tasks().replay(step));
  EXPECT_EQ(rounds, before + 1);
}

TEST_P(Rounds, GiveTheSameOnTheDeviceAndByTheHost) {
  for (const bool by_host : {false, true}) {
    if (by_host) gpu.leave_loops_to_the_host();
    const Graph step = on_device();
    const auto rounds_of = [&](int flag, std::size_t most_rounds) {
      const auto reset = [&, flag] { std::tie(value, rounds, keep_going) = std::tuple(0, 0, flag); };
      tasks().wait(gpu.replay_while(step, &keep_going, most_rounds, {.after = {gpu.kernel(reset)}}));
      EXPECT_EQ(value, (2 << rounds) - 2);
      return rounds;
    };
    EXPECT_THAT((std::vector{rounds_of(1, 99), rounds_of(1, 4), rounds_of(-1, 4), rounds_of(1, 0), rounds_of(0, 99)}),
                ElementsAre(6, 4, 4, 0, 0));
  }
}

TEST_P(Rounds, OnTheDeviceHaveTheirEdgesThere) {
  const Graph step = on_device();
  tasks().wait(tasks().flow([&] {
    long_kernel({.writes = {Region::of(keep_going)}});
    gpu.replay_while(step, &keep_going, 99);
    gpu.launch([&](Stream) { release = true; }, {.reads = {Region::of(value)}});
  }));
  EXPECT_EQ(value, 126);
  EXPECT_EQ(gpu.counts().streams, 1);
}

TEST_P(Rounds, RefuseWhatTheyCannotRepeat) {
  const Graph mixed = tasks().record([&] { tasks().launch(1, nothing, {.name = "on the host"}); });
  using Refusal = std::invalid_argument;
  EXPECT_THAT(thrown<Refusal>([&] { gpu.replay_while(mixed, &keep_going, 1); }), HasSubstr("'on the host'"));
  EXPECT_THAT(thrown<Refusal>([&] { gpu.replay_while(on_device(), nullptr, 1); }), HasSubstr("null"));
  EXPECT_THAT(thrown<Refusal>([&] { tasks().replay_while(mixed, nullptr); }), HasSubstr("empty function"));
  EXPECT_THAT(thrown<Refusal>([&] { tasks().replay_while({}, [] { return true; }); }), HasSubstr("Graph is empty"));
  const auto record_it = [&] {
    std::ignore = tasks().record([&] { tasks().replay_while(mixed, [] { return true; }); });
  };
  EXPECT_THAT(thrown<std::logic_error>(record_it), HasSubstr("replay_while cannot be recorded"));
}

}  // namespace
}  // namespace weft::testing

#include "graph/turnstile.hpp"

#include "device/callback_pace.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

namespace weft::detail {
namespace {

class Turns : public ::testing::Test {
 protected:
  struct Callback : Offload {
    void recycle() noexcept override {}
    [[nodiscard]] std::string whereabouts() const override { return {}; }
  };

  Turns() {
    for (std::uint64_t id = 0; id < nodes.size(); ++id) {
      nodes[id].state = State(id, Phase::waiting);
      nodes[id].offload = &callbacks[id];
    }
  }

  int calls = 0;
  std::function<void()> keeper = [this] { ++calls; };
  std::array<Callback, 6> callbacks;
  std::array<Node, 6> nodes;
};

TEST_F(Turns, GoToTheMostUrgentAndThenTheOldest) {
  Turnstile turnstile(1, keeper);
  nodes[4].priority = Priority::high;
  EXPECT_TRUE(turnstile.admit(nodes[3]));
  EXPECT_EQ(calls, 0);
  for (const int index : {2, 0, 4, 1}) EXPECT_FALSE(turnstile.admit(nodes[index]));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(turnstile.leave(nodes[3]), &nodes[4]);
  EXPECT_EQ(turnstile.call_next(), nullptr);
  EXPECT_EQ(turnstile.leave(nodes[4]), nodes.data());
  nodes[2].stop = true;
  std::vector<Node*> withdrawn;
  turnstile.withdraw_stopped([&](Node& node) { withdrawn.push_back(&node); });
  EXPECT_THAT(withdrawn, ::testing::ElementsAre(&nodes[2]));
  EXPECT_EQ(turnstile.leave(nodes[0]), &nodes[1]);
  EXPECT_FALSE(turnstile.has_line());
}

TEST_F(Turns, WaitUntilNoHolderIsLessDeep) {
  Turnstile turnstile(3, keeper);
  for (const int index : {2, 3, 4}) callbacks[index].depth = 1;
  callbacks[5].depth = 2;
  for (const int index : {0, 1}) EXPECT_TRUE(turnstile.admit(nodes[index]));
  for (const int index : {5, 3, 2}) EXPECT_FALSE(turnstile.admit(nodes[index]));
  EXPECT_EQ(turnstile.leave(nodes[0]), nullptr);
  EXPECT_EQ(turnstile.leave(nodes[1]), &nodes[2]);
  EXPECT_EQ(turnstile.call_next(), &nodes[3]);
  EXPECT_EQ(turnstile.call_next(), nullptr);
  EXPECT_TRUE(turnstile.admit(nodes[4]));
  EXPECT_EQ(turnstile.leave(nodes[2]), nullptr);
  turnstile.set_pace({.turns = 3, .keeps_order = false});
  EXPECT_EQ(turnstile.call_next(), &nodes[5]);
}

TEST_F(Turns, AreNotPassedOnBeyondASlowerPace) {
  Turnstile turnstile(3, keeper);
  for (const int index : {0, 1, 2}) EXPECT_TRUE(turnstile.admit(nodes[index]));
  turnstile.set_pace({.turns = 1, .keeps_order = true});
  EXPECT_FALSE(turnstile.admit(nodes[3]));
  for (const int index : {0, 1}) EXPECT_EQ(turnstile.leave(nodes[index]), nullptr);
  EXPECT_EQ(turnstile.leave(nodes[2]), &nodes[3]);
}

TEST_F(Turns, DoNotWaitForALessUrgentHolder) {
  Turnstile turnstile(2, keeper);
  callbacks[1].depth = 1;
  nodes[1].priority = Priority::high;
  for (const int index : {0, 1}) EXPECT_TRUE(turnstile.admit(nodes[index]));
}

TEST_F(Turns, AreTakenFromAHolderThatStaysWhileOthersMove) {
  Turnstile turnstile(2, keeper);
  callbacks[1].depth = 1;
  nodes[2].priority = Priority::high;
  EXPECT_TRUE(turnstile.admit(nodes[0]));
  EXPECT_FALSE(turnstile.admit(nodes[1]));
  EXPECT_TRUE(turnstile.look());
  EXPECT_TRUE(turnstile.admit(nodes[2]));
  EXPECT_EQ(turnstile.leave(nodes[2]), nullptr);
  EXPECT_TRUE(turnstile.look());
  EXPECT_EQ(turnstile.call_next(), &nodes[1]);
}

TEST_F(Turns, AreNotNeededToOvertake) {
  Turnstile turnstile(1, keeper);
  EXPECT_TRUE(turnstile.admit(nodes[0]));
  for (const int index : {2, 1}) EXPECT_FALSE(turnstile.admit(nodes[index]));
  EXPECT_TRUE(turnstile.look());
  EXPECT_EQ(turnstile.overtake(), &nodes[1]);
  EXPECT_EQ(turnstile.leave(nodes[1]), nullptr);
  EXPECT_FALSE(turnstile.look());
  EXPECT_EQ(turnstile.overtake(), &nodes[2]);
  EXPECT_EQ(turnstile.overtake(), nullptr);
}

TEST(CallbackPace, RisesAsStreamsRunDry) {
  using Pace = Turnstile::Pace;
  EXPECT_EQ(pace_for(32, 3, 10), (Pace{.turns = 4, .keeps_order = true}));
  EXPECT_EQ(pace_for(32, 4, 10), (Pace{.turns = 10, .keeps_order = true}));
  EXPECT_EQ(pace_for(32, 16, 10), (Pace{.turns = 10, .keeps_order = false}));
  EXPECT_EQ(pace_for(32, 0, 2), (Pace{.turns = 2, .keeps_order = true}));
}

TEST(CallbackPace, StaysCalmWhileStreamsAreShort) {
  constexpr std::size_t many = tuning::streams_to_calm;
  EXPECT_EQ(pace_for(many - 1, many - 1, 10).turns, 10);
  EXPECT_EQ(pace_for(many, many, 10), calm_pace(10));
}

}  // namespace
}  // namespace weft::detail

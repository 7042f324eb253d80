#include "device/poll_pacing.hpp"

#include <gtest/gtest.h>

#include <chrono>

namespace weft::detail {
namespace {

Clock::time_point at(int microseconds) {
  return Clock::time_point(std::chrono::hours(1) + std::chrono::microseconds(microseconds));
}

TEST(RightOfWay, LetsEveryPollPassWhileNothingIsEnqueued) {
  RightOfWay rule;
  for (int now = 0; now < 50; ++now) EXPECT_TRUE(rule.lets_poll(at(now), false)) << now;
}

TEST(RightOfWay, HoldsPollsBackUntilJustAfterACallback) {
  RightOfWay rule;
  ASSERT_TRUE(rule.lets_poll(at(0), false));
  EXPECT_FALSE(rule.lets_poll(at(5), true));
  EXPECT_FALSE(rule.lets_poll(at(7), false));
  EXPECT_TRUE(rule.lets_poll(at(8), false));
}

TEST(RightOfWay, StillPollsDuringALongCallback) {
  RightOfWay rule;
  for (int now = 0; now < 100; ++now) EXPECT_EQ(rule.lets_poll(at(now), true), now % 20 == 0) << now;
}

TEST(BurstDetector, LetsPollsPassAsSoonAsItIsToldOfTheEnd) {
  BurstDetector bursts;
  std::atomic<std::uint32_t> chained{tuning::shortest_burst};
  ASSERT_TRUE(bursts.lets_poll(at(0), chained));
  EXPECT_FALSE(bursts.lets_poll(at(1), chained));
  chained += tuning::shortest_burst;
  bursts.end(chained);
  for (int now = 2; now < 50; ++now) EXPECT_TRUE(bursts.lets_poll(at(now), chained)) << now;
}

}  // namespace
}  // namespace weft::detail

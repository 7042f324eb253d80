#include "execution/frame.hpp"

#include "execution/core.hpp"

#include <weft/task_system.hpp>

#include <gtest/gtest.h>

namespace weft::detail {
namespace {

using namespace std::chrono_literals;

TEST(Frames, AreNotRobbedOfALoopThatBeganWhileTheThiefLooked) {
  TaskSystem tasks({.variant = Variant::serial});
  FrameStack frames(Handles::core(tasks)->lane());
  Frame& frame = frames.next();
  frames.push(frame, 0);
  frames.admit_thieves_after(10us, 100us);
  FrameStack::offer(frame, 7, 8);
  const auto any = [](const Frame&) { return true; };
  EXPECT_EQ(frames.find_ripe(109us, any), nullptr);
  EXPECT_EQ(frames.find_ripe(110us, any), &frame);

  const auto begins_another = [&](const Frame&) {
    frames.admit_thieves_after(10us, 201us);
    return true;
  };
  EXPECT_EQ(frames.find_ripe(200us, begins_another), nullptr);
  EXPECT_EQ(frames.find(any), &frame);
  EXPECT_EQ(frames.find_ripe(211us, any), &frame);
}

}  // namespace
}  // namespace weft::detail

// A thread's share of a count, when a group's memory is reused while that thread is off its core.

#include "execution/credit.hpp"

#include "execution/core.hpp"
#include "runtime/fixture.hpp"

namespace weft::testing {
namespace {

using detail::Group;

/// The thread has ended a launch of `first`, and then run a part of a loop in `inner`, which has ended since.
class ReusedGroup : public ::testing::Test {
 protected:
  static constexpr std::uint64_t launches = 5;

  ReusedGroup() {
    for (Group* group : {&first, &second, &inner}) group->count = launches;
    inner.outer = &first;
    credit.switch_to(&first);
    EXPECT_FALSE(credit.leave(first));
    credit.switch_to(&inner);
    EXPECT_EQ(first.count, launches);
    inner.outer = &second;
  }

  TaskSystem tasks{{.variant = Variant::serial}};
  Group first;
  Group second;
  Group inner;
  detail::Credit credit{detail::Handles::core(tasks)->lane()};
};

TEST_F(ReusedGroup, IsOtherWorkThatTheOldShareMustNotWaitFor) {
  credit.switch_to(&inner);
  EXPECT_EQ(first.count, launches - 1);
  EXPECT_EQ(second.count, launches);
}

TEST_F(ReusedGroup, GetsNoShareWhenALaunchOfItEndsWithoutRunning) {
  EXPECT_FALSE(credit.leave(inner));
  EXPECT_EQ(inner.count, launches - 1);
  credit.settle();
  EXPECT_EQ(first.count, launches - 1);
  EXPECT_EQ(second.count, launches);
}

}  // namespace
}  // namespace weft::testing

// Which thread is replaced in a loop of fewer tasks than threads, and when.

#include "execution/stragglers.hpp"

#include "execution/core.hpp"
#include "platform/cpu_limit.hpp"
#include "runtime/fixture.hpp"

#include <set>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;
using Times = std::vector<detail::Nanoseconds>;

class Lateness : public ::testing::Test {
 protected:
  /// The homes that are named in so many runs.
  std::vector<std::size_t> changes(int runs, const Times& times, std::uint64_t loop = 1) {
    std::vector<std::size_t> homes;
    for (int run = 0; run < runs; ++run) {
      if (const std::size_t home = lateness_.note(loop, times); home != 0) homes.push_back(home);
    }
    return homes;
  }

 private:
  detail::Lateness lateness_;
};

TEST_F(Lateness, NamesTheLastOnceItHasBeenLateThreeTimesInARow) {
  EXPECT_THAT(changes(2, {40us, 70us, 80us, 40us}), ElementsAre());
  EXPECT_THAT(changes(9, {40us, 41us, 42us, 40us}), ElementsAre());
  EXPECT_THAT(changes(3, {40us, 70us, 80us, 40us}), ElementsAre(2));
}

TEST_F(Lateness, ChangesNothingWhileTheCallerIsLast) { EXPECT_THAT(changes(100, {90us, 80us, 40us}), ElementsAre()); }

TEST_F(Lateness, GivesUpOnATaskThatIsLongOnAnyThreadButNotOnAThreadThatIsSlowerStill) {
  EXPECT_EQ(changes(3 + 6 + 12 + 24 + 48 + 96 + 100, {10us, 20us, 60us}).size(), 6);
  EXPECT_THAT(changes(6, {10us, 20us, 120us}), ElementsAre(2, 2));
  EXPECT_LT(changes(10'000, {10us, 20us, 120us}).size(), 20);
}

TEST_F(Lateness, ComparesNoLoopWithAnother) {
  for (std::uint64_t loop = 0; loop < 20; ++loop) EXPECT_THAT(changes(1, {40us, 40us, 80us}, loop % 2), ElementsAre());
}

TEST(Stragglers, AreLeftOutAndEachHomeKeepsAThread) {
  if (detail::usable_cpus() < 4) GTEST_SKIP() << "it needs 4 CPUs";
  TaskSystem tasks({.variant = Variant::sleep, .threads = 4});
  const auto busy_for = [](std::chrono::microseconds time) {
    const auto end = std::chrono::steady_clock::now() + time;
    await([&] { return std::chrono::steady_clock::now() >= end; });
  };
  const std::thread::id caller = std::this_thread::get_id();
  std::thread::id slow;
  // The worker that has the second task once the loop has settled is ten times as slow from then on.
  for (int runs = 0, runs_of_others = 0; runs_of_others < 20; ++runs) {
    ASSERT_LT(runs, 20'000) << "the slow thread was never left out";
    std::thread::id second;
    tasks.run(2, [&](std::size_t task) {
      const std::thread::id own = std::this_thread::get_id();
      if (task == 1) second = own;
      busy_for(own == slow ? 500us : 50us);
    });
    if (second == caller || runs < 50) continue;
    if (slow == std::thread::id()) slow = second;
    runs_of_others = second == slow ? 0 : runs_of_others + 1;
  }

  std::multiset<std::size_t> homes;
  for (const detail::Lane* lane : detail::Handles::core(tasks)->lanes.all()) {
    if (lane->is_worker()) homes.insert(lane->home);
  }
  EXPECT_THAT(homes, ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace weft::testing

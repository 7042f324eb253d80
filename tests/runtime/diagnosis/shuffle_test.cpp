#include "runtime/fixture.hpp"

#include <algorithm>
#include <numeric>

namespace weft::testing {
namespace {

/// The order in which 20 launches of 5 tasks ran, where launch 19 is after launch 0.
std::vector<std::size_t> shuffled_order(Variant variant, std::optional<std::uint64_t> seed, bool syncs) {
  TaskSystem tasks({.variant = variant, .threads = 2, .shuffle = seed});
  std::mutex mutex;
  std::vector<std::size_t> order;
  std::vector<Launch> launches;
  const Event start = tasks.event();
  for (std::size_t launch = 0; launch < 20; ++launch) {
    const auto note = [&, launch](std::size_t index) {
      const std::scoped_lock lock(mutex);
      order.push_back(5 * launch + index);
    };
    launches.push_back(tasks.launch(5, note, {.after = {start, launch == 19 ? launches[0] : Launch()}}));
  }
  start.set();
  syncs ? tasks.sync() : tasks.wait(tasks.launch(0, nothing, {.after = launches}));
  return order;
}

TEST(Shuffle, IsRepeatableUnderSerial) {
  for (const bool syncs : {false, true}) {
    const std::vector<std::size_t> order = shuffled_order(Variant::serial, 1, syncs);
    EXPECT_EQ(order, shuffled_order(Variant::serial, 1, syncs));
    EXPECT_NE(order, shuffled_order(Variant::serial, 2, syncs));
    EXPECT_FALSE(std::ranges::is_sorted(order, {}, [](std::size_t task) { return task / 5; }));
    EXPECT_TRUE(std::ranges::is_sorted(shuffled_order(Variant::serial, std::nullopt, syncs)));
  }
}

TEST(Shuffle, KeepsEveryEdgeAndRunsEachTaskOnce) {
  std::vector<std::size_t> all(100);
  std::iota(all.begin(), all.end(), 0);
  for (const Variant variant : all_variants) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      std::vector<std::size_t> order = shuffled_order(variant, seed, seed % 2 == 0);
      const auto dependent = std::ranges::find_if(order, [](std::size_t task) { return task >= 95; });
      EXPECT_TRUE(std::all_of(dependent, order.end(), [](std::size_t task) { return task >= 5; }));
      std::ranges::sort(order);
      EXPECT_EQ(order, all);
    }
  }
}

}  // namespace
}  // namespace weft::testing

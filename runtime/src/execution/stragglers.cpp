#include "execution/stragglers.hpp"

#include "execution/lane.hpp"

#include <mutex>

namespace weft::detail {
namespace {

Lane* lane_at(std::size_t home, Lane& any) noexcept {
  return any.find_lane([&](Lane& lane) { return lane.home == home ? &lane : nullptr; });
}

}  // namespace

void Stragglers::replace(Lane& lane, std::span<const Nanoseconds> times, std::size_t homes,
                         std::uint64_t loop) noexcept {
  const std::unique_lock lock(lock_, std::try_to_lock);
  if (!lock || times.empty()) return;
  const std::size_t home = lateness_.note(loop, times);
  if (home == 0) return;
  const std::size_t other = times.size() + changes_++ % (homes - times.size());
  Lane* leaving = lane_at(home, lane);
  Lane* coming = lane_at(other, lane);
  // One that is awake may be in a team of its own, inside the loop.
  if (leaving == nullptr || coming == nullptr || coming->is_busy()) return;
  Parker& parker = coming->sleeper.latch.parker;
  if (!parker.is_asleep()) return;
  leaving->home = other;
  coming->home = home;
  parker.unpark();
}

}  // namespace weft::detail

#include "platform/clock.hpp"

#include <algorithm>
#include <array>

namespace weft::detail {

double FastClock::period = 1;

void FastClock::calibrate() noexcept {
  // The median of several, since the thread may lose its core between two readings.
  [[maybe_unused]] static const bool is_done = [] {
    std::array<double, 5> periods{};
    for (double& measured : periods) {
      const auto start = Clock::now();
      const std::uint64_t first = ticks();
      auto end = start;
      while (end - start < std::chrono::microseconds(10)) end = Clock::now();
      measured = static_cast<double>((end - start).count()) / static_cast<double>(ticks() - first + 1);
    }
    std::ranges::sort(periods);
    period = periods[periods.size() / 2];
    return true;
  }();
}

}  // namespace weft::detail

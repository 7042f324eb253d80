#pragma once

#include "platform/spinning.hpp"

#include <atomic>

namespace weft::detail {

/// Keeps thieves off a queue for a while. A theft costs both sides several cache misses, as much as dozens of tiny
/// tasks. With a respite between thefts, small work travels in batches and stays on few threads, and large work spreads
/// a few microseconds later than it could. When it runs out, one thief gets to look, not all that were waiting.
class Respite {
 public:
  void begin(Clock::time_point now) noexcept { until_.store(now + length, relaxed); }
  void end() noexcept { until_.store({}, relaxed); }
  [[nodiscard]] bool is_set() const noexcept { return until_.load(relaxed) != Clock::time_point(); }
  [[nodiscard]] bool is_over(Clock::time_point now) const noexcept { return until_.load(relaxed) <= now; }

  /// Begins a new respite if the last is over, and says whether this call did.
  [[nodiscard]] bool renew(Clock::time_point now) noexcept {
    Clock::time_point until = until_.load(relaxed);
    return until <= now && until_.compare_exchange_strong(until, now + length, relaxed);
  }

 private:
  static constexpr Nanoseconds length{14'000};
  std::atomic<Clock::time_point> until_{Clock::time_point()};
};

}  // namespace weft::detail

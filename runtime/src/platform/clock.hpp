#pragma once

#include "platform/processor.hpp"

#include <chrono>
#include <cstdint>

namespace weft::detail {

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::nanoseconds;

/// The processor's own counter, which is cheap enough for every loop. Its rate is known only to a percent, and two
/// cores may disagree, so it may decide how fast a program runs and nothing else.
class FastClock {
 public:
  /// Measures the rate, the first time.
  static void calibrate() noexcept;

  [[nodiscard]] static Nanoseconds now() noexcept {
    return Nanoseconds(static_cast<std::int64_t>(static_cast<double>(static_cast<std::int64_t>(ticks())) * period));
  }

  /// Whether `stamp`, which another thread may have taken, is within `span` of `now`.
  [[nodiscard]] static bool is_recent(Nanoseconds stamp, Nanoseconds now, Nanoseconds span) noexcept {
    return std::chrono::abs(now - stamp) < span;
  }

  /// Whether a moment that another thread has set a few microseconds ahead has come.
  [[nodiscard]] static bool has_come(Nanoseconds moment, Nanoseconds now) noexcept {
    return moment <= now || moment > now + std::chrono::milliseconds(1);
  }

 private:
  [[gnu::visibility("hidden")]] static double period;  ///< In nanoseconds.
};

}  // namespace weft::detail

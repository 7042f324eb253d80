#pragma once

// When a GPU's watcher holds back its polls. A query contends for the driver's lock with a thread that enqueues, and
// slows each of its calls by about a microsecond. Both rules only delay a poll, by a bounded time.

#include "platform/spinning.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// Gives way to a callback that is running, and to the next of its chain. That costs a lone launch nothing, because no
/// kernel ends within `tuning::poll_gap` of its call.
class RightOfWay {
 public:
  [[nodiscard]] bool lets_poll(Clock::time_point now, bool is_enqueueing) noexcept {
    if (is_enqueueing) clear_from_ = now + tuning::poll_gap;
    if (now < clear_from_ && now - last_poll_ < tuning::longest_poll_yield) return false;
    last_poll_ = now;
    return true;
  }

 private:
  Clock::time_point clear_from_;
  Clock::time_point last_poll_;
};

/// Tells when a thread is enqueueing one launch after another. The watcher then polls seldom.
class BurstDetector {
 public:
  [[nodiscard]] bool lets_poll(Clock::time_point now, const std::atomic<std::uint32_t>& chained) noexcept {
    using tuning::shortest_burst;
    if (now < window_end_) return burst_ < shortest_burst;
    window_end_ = now + tuning::burst_window;
    const std::uint32_t count = chained.load(std::memory_order_relaxed);
    const std::uint32_t fresh = count - std::exchange(count_, count);
    burst_ = fresh < (burst_ < shortest_burst ? 2 : 1) ? 0 : std::min(burst_ + fresh, shortest_burst);
    return burst_ < shortest_burst || now >= next_poll_;
  }

  /// Spares the two windows that it would take to notice.
  void end(const std::atomic<std::uint32_t>& chained) noexcept {
    count_ = chained.load(std::memory_order_relaxed);
    burst_ = 0;
  }

  /// After its queries. The more streams they were for, the longer the next poll waits.
  void note_poll(Clock::time_point began) noexcept {
    if (burst_ < tuning::shortest_burst) return;
    const auto now = Clock::now();
    next_poll_ = now + std::clamp(tuning::pause_per_poll * (now - began), tuning::shortest_burst_pause,
                                  tuning::longest_burst_pause);
  }

 private:
  Clock::time_point window_end_;
  Clock::time_point next_poll_;
  std::uint32_t count_ = 0;
  std::uint32_t burst_ = 0;
};

}  // namespace weft::detail

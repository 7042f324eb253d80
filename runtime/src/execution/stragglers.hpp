#pragma once

// A loop of fewer tasks than threads is as slow as the slowest thread of its team, while others sleep. And threads
// differ by up to a factor of two: some cores are smaller, and some share their units with a sibling that the system
// may not even show. So a worker that keeps ending last changes homes with a sleeper.
//
// The cause may as well be its task. So a home that is late even at its best has its thread changed ever more seldom.
// The exchange takes effect only if the loop comes again while the woken thread spins, which is for about a
// millisecond.

#include "platform/spinning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace weft::detail {

struct Lane;

/// Says when the thread of a home is to be changed.
class Lateness {
 public:
  /// Takes the time at which each home of a team ended a run of `loop`. Returns the home, or else zero: that is the
  /// caller's, which keeps its thread.
  [[nodiscard]] std::size_t note(std::uint64_t loop, std::span<const Nanoseconds> times) noexcept {
    if (std::exchange(loop_, loop) != loop) std::fill_n(homes_.begin(), times.size(), Home{});
    const Nanoseconds mean = std::accumulate(times.begin(), times.end(), Nanoseconds{}) / std::ssize(times);
    for (std::size_t home = 0; home < times.size(); ++home) {
      Home& one = homes_[home];
      one.late_runs = is_later(times[home], mean) ? one.late_runs + 1 : 0;
      one.best = std::min(one.best, times[home]);
    }
    const auto last = static_cast<std::size_t>(std::ranges::max_element(times) - times.begin());
    Home& one = homes_[last];
    const bool was_quicker = is_later(times[last], one.best);
    if (one.late_runs < (was_quicker ? tuning::runs_before_replacing : one.patience)) return 0;
    one.late_runs = 0;
    if (was_quicker) {
      one.best += (times[last] - one.best) / 4;  // The task may have grown.
    } else {
      one.patience *= 2;
    }
    return last;
  }

 private:
  struct Home {
    std::uint64_t late_runs = 0;  ///< In a row, since its thread was changed.
    std::uint64_t patience = tuning::runs_before_replacing;
    Nanoseconds best = Nanoseconds::max();
  };

  [[nodiscard]] static bool is_later(Nanoseconds time, Nanoseconds other) noexcept {
    return time - other > other / tuning::late_share;
  }

  std::uint64_t loop_ = 0;
  std::array<Home, tuning::most_slices> homes_{};
};

class Stragglers {
 public:
  /// For the owner of a deal that `leaves_homes_out`, with its `times` and `homes`. `loop` is LoopHistory's key.
  void replace(Lane& lane, std::span<const Nanoseconds> times, std::size_t homes, std::uint64_t loop) noexcept;

 private:
  alignas(line_pair) SpinLock lock_;  ///< Only ever tried. It keeps two changes from leaving a home empty.
  Lateness lateness_;
  std::size_t changes_ = 0;
};

}  // namespace weft::detail

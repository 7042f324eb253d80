#pragma once

// A short loop is over before stealing could even it out, so it is as slow as its slowest slice. Threads differ by up
// to a factor of two, and so may the parts of a loop. Both last for many runs, so a slice that keeps ending late
// shrinks.
//
// The shares belong to a team and not to a loop, so that loops over the same data keep it in the same caches.

#include "platform/clock.hpp"
#include "platform/tuning.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace weft::detail {

/// How a loop is divided among the threads of a team.
class Shares {
 public:
  /// A position in a loop, from 0 to `whole`.
  using Fraction = std::uint32_t;
  static constexpr Fraction whole = 1 << 16;

  /// No slice is empty in a loop that has this many indices for each thread. So once the loop has finished, all its
  /// slices have been claimed, and the shares may change.
  static constexpr std::size_t fewest_indices = 8;

  explicit Shares(std::size_t most_threads = 0) : threads_(most_threads) {}

  [[nodiscard]] static std::size_t index_at(Fraction position, std::size_t count) noexcept {
    return count / whole * position + (count % whole * position + whole / 2) / whole;
  }

  /// For another team.
  void forget() noexcept {
    runs_ = 0;
    are_even_ = true;
  }
  [[nodiscard]] bool are_even() const noexcept { return are_even_; }
  /// Where the slice of a thread ends, unless they are even.
  [[nodiscard]] Fraction end_of(std::size_t place) const noexcept { return threads_[place].end; }

  /// Takes how long each of the team's two or more threads took over its slice of `count` indices, and says whether
  /// that has changed the shares.
  [[nodiscard]] bool note(std::span<const Nanoseconds> times, std::size_t count) noexcept {
    const auto team = std::span(threads_).first(times.size());
    // A cost that rises with the index ends at about twice the others' mean. A thread that took longer may have been
    // interrupted.
    const Nanoseconds others = std::reduce(times.begin(), times.end()) - std::ranges::max(times);
    const Nanoseconds most = 2 * others / (std::ssize(times) - 1);
    for (std::size_t place = 0; place < team.size(); ++place) {
      team[place].time = (runs_ != 0 ? team[place].time : Nanoseconds{}) + std::min(times[place], most);
    }
    if (++runs_ < tuning::runs_per_share_change) return false;
    runs_ = 0;
    return rebalance(team, count / team.size());
  }

 private:
  struct Thread {
    Nanoseconds time{};  ///< In the runs since the last change.
    float share = 1;     ///< Their mean is one.
    Fraction end = 0;
  };

  static constexpr float least_share = 0.5;
  static constexpr float most_share = 2;
  static_assert(least_share / most_share * fewest_indices >= 2);

  [[nodiscard]] bool rebalance(std::span<Thread> team, std::size_t indices_each) noexcept {
    float mean = 0;
    for (const Thread& thread : team) mean += static_cast<float>(thread.time.count()) / static_cast<float>(team.size());
    if (mean <= 0) return false;
    const auto lateness = [&](const Thread& thread) { return static_cast<float>(thread.time.count()) / mean - 1; };
    const float tolerated = 1.0F / tuning::tolerated_lateness + 1 / static_cast<float>(indices_each);
    if (lateness(std::ranges::max(team, {}, &Thread::time)) <= tolerated) return false;

    float all = 0;
    for (Thread& thread : team) {
      const float changed = (are_even_ ? 1 : thread.share) * (1 - tuning::share_change * lateness(thread));
      thread.share = std::clamp(changed, least_share, most_share);
      all += thread.share;
    }
    float so_far = 0;
    for (Thread& thread : team) {
      so_far += thread.share;
      thread.end = static_cast<Fraction>(so_far / all * whole);
      thread.share *= static_cast<float>(team.size()) / all;
    }
    team.back().end = whole;
    are_even_ = false;
    return true;
  }

  std::vector<Thread> threads_;
  unsigned runs_ = 0;
  bool are_even_ = true;
};

}  // namespace weft::detail

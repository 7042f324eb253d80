#pragma once

#include "platform/clock.hpp"
#include "platform/tuning.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace weft::detail {

/// Chooses how many indices a thread claims at once, from how long its batches take. The first is a single index, so
/// slow tasks go one by one. tuning.hpp has the limits.
///
/// A loop that is known to be short would be over before its batches had grown. If its first is quick, the next is a
/// thread's whole share. Where that is hundreds of indices, the first is a vector of them.
class BatchSize {
 public:
  BatchSize(std::size_t count, std::size_t threads, std::size_t fewest_batches, bool is_known_short) noexcept
      : is_known_short_(is_known_short) {
    if (count < std::max(2 * threads, tuning::fewest_batched)) return;
    largest_ = std::max<std::size_t>(count / (fewest_batches * threads), 1);
  }

  /// The size of the first batch, which begins at `start`. A long second one should begin on a whole vector.
  [[nodiscard]] std::size_t first(std::size_t start) const noexcept {
    const bool has_vectors = is_known_short_ && largest_ >= tuning::index_alignment * tuning::index_alignment;
    return has_vectors ? tuning::index_alignment - start % tuning::index_alignment : 1;
  }

  /// Whether the tasks have been cheap enough to run with no look at the stop between them.
  [[nodiscard]] bool runs_unwatched() const noexcept { return runs_unwatched_; }

  /// The size of the batch that begins at `next`, after one of `done` indices.
  [[nodiscard]] std::size_t after(std::size_t done, std::size_t next) noexcept {
    timed_indices_ += done;
    if (until_timed_ != 0) {
      --until_timed_;
      if (until_timed_ == 0) adapt();
    }
    if (size_ < tuning::index_alignment) return size_;
    return size_ + -(next + size_) % tuning::index_alignment;
  }

  /// Starts the clock, before the first batch and after a pause.
  void start() noexcept {
    if (largest_ == 1) return;
    since_ = FastClock::now();
    timed_indices_ = 0;
    until_timed_ = 1;
  }

 private:
  static_assert(tuning::short_batch <= tuning::index_alignment * tuning::watched_task, "a quick batch stays unwatched");

  void adapt() noexcept {
    const Nanoseconds now = FastClock::now();
    const Nanoseconds elapsed = std::max(now - std::exchange(since_, now), Nanoseconds(1));
    const std::size_t indices = std::exchange(timed_indices_, 0);
    // What follows would change nothing, and the next claim would wait for its division.
    if (size_ == largest_ && indices >= size_ && runs_unwatched_ && elapsed < tuning::short_batch) {
      until_timed_ = tuning::batch_timing_period;
      return;
    }
    const float rate = static_cast<float>(indices) / static_cast<float>(elapsed.count());
    const auto fitting = [&](Nanoseconds time) {
      return static_cast<std::size_t>(
          std::clamp(static_cast<float>(time.count()) * rate, 1.0F, static_cast<float>(largest_)));
    };
    if (std::exchange(is_known_short_, false) && elapsed < tuning::short_batch) {
      size_ = fitting(tuning::trusted_batch);
      until_timed_ = size_ == largest_ ? tuning::batch_timing_period : 1;
      runs_unwatched_ = size_ >= tuning::index_alignment;
    } else {
      const std::size_t before =
          std::exchange(size_, std::min(fitting(tuning::long_batch), tuning::batch_growth * size_));
      // Batches that are far too short to matter can stand some staleness.
      const bool is_steady = size_ == before && elapsed < tuning::short_batch;
      until_timed_ = is_steady ? tuning::batch_timing_period : 1;
      // A small batch's time is mostly that of claiming and timing it.
      const float least_rate = 1 / static_cast<float>(tuning::watched_task.count());
      runs_unwatched_ = size_ >= tuning::index_alignment && (rate > least_rate || before < tuning::index_alignment);
    }
  }

  std::size_t size_ = 1;
  std::size_t largest_ = 1;
  std::size_t timed_indices_ = 0;
  Nanoseconds since_{};
  bool is_known_short_;
  bool runs_unwatched_ = false;
  unsigned until_timed_ = 0;  ///< Zero if nothing is timed.
};

}  // namespace weft::detail

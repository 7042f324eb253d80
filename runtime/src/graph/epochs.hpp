#pragma once

// What `sync` waits for. A launch made outside a task joins the open epoch; one made by a task joins that task's epoch.
// A sync closes the open epoch and waits until it has drained, so it covers what earlier launches go on to launch and
// is not held up by later ones.
//
// An epoch counts its unfinished launches, plus one until the epoch before it has drained. Only a task of a closed
// epoch can add to it, and that task keeps the count above zero. So a closed epoch reaches zero once, and in order.
//
// A launch may hand its count to a successor in the same epoch, which cannot end before it. So most launches of a graph
// never touch the shared word.

#include "platform/processor.hpp"
#include "platform/racy.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <mutex>
#include <utility>

namespace weft::detail {

inline constexpr std::uint64_t no_epoch = 0;
inline constexpr std::uint64_t every_epoch = std::numeric_limits<std::uint64_t>::max();

/// Its memory is reused, and lasts as long as the TaskSystem.
struct Epoch {
  static constexpr std::uint64_t closed = std::uint64_t{1} << 63;

  alignas(line_pair) std::atomic<std::uint64_t> count{closed};  ///< With the `closed` bit.
  alignas(line_pair) Racy<std::uint64_t> number{no_epoch};      ///< Fixed while anything is counted.
  Racy<bool> is_awaited{false};                                 ///< The same bit, on a line that seldom changes.
  Epoch* next = nullptr;                                        ///< Under the mutex.
};

class Epochs {
 public:
  /// `on_drained(number)` is called when the epochs up to that one have drained.
  explicit Epochs(std::function<void(std::uint64_t)> on_drained);

  /// Counts one launch in the open epoch. Sequentially consistent: see WatchdogLink.
  [[nodiscard]] Epoch& enter() noexcept {
    for (;;) {
      // If this epoch is closed and reopened before the exchange, it is the open one again.
      Epoch& epoch = *open_.load(std::memory_order_acquire);
      std::uint64_t count = epoch.count.load(std::memory_order_relaxed);
      while ((count & Epoch::closed) == 0) {
        if (epoch.count.compare_exchange_weak(count, count + 1)) return epoch;
      }
    }
  }

  [[nodiscard]] Epoch* open() const noexcept { return open_.load(std::memory_order_acquire); }

  void leave(Epoch& epoch, std::uint64_t launches) noexcept {
    if (epoch.count.fetch_sub(launches, std::memory_order_acq_rel) == (Epoch::closed | launches)) retire(epoch);
  }

  struct Closing {
    std::uint64_t number;
    /// There was no memory for a new epoch, and `number` was closed earlier. Once that has drained, try again.
    bool must_retry;
  };
  /// Opens a new epoch and closes the one before.
  [[nodiscard]] Closing close() noexcept;
  [[nodiscard]] bool has_drained(std::uint64_t number) const noexcept { return drained_.load() >= number; }
  /// Nothing is outstanding in any epoch.
  [[nodiscard]] bool is_idle() const noexcept { return open_.load()->count.load() == 0; }

 private:
  void retire(Epoch& epoch) noexcept;

  std::function<void(std::uint64_t)> on_drained_;
  std::atomic<Epoch*> open_;
  std::atomic<std::uint64_t> drained_{no_epoch};
  std::mutex mutex_;
  std::deque<Epoch> storage_;
  Epoch* unused_ = nullptr;  ///< Linked through `next`.
};

/// One thread's share of one epoch's count, so that a run of launches and ends touches the shared word once.
/// Holding it delays a sync, so the thread settles before it idles or starts on another epoch's work.
class EpochCredit {
 public:
  explicit EpochCredit(Epochs& epochs) noexcept : epochs_(epochs) {}

  void switch_to(Epoch* epoch) noexcept {
    if (epoch == epoch_) return;
    if (balance_ != 0) epochs_.leave(*epoch_, std::exchange(balance_, 0));
    epoch_ = epoch;
  }
  void settle() noexcept { switch_to(nullptr); }
  [[nodiscard]] bool delays_a_sync() const noexcept { return epoch_ != nullptr && epoch_->is_awaited; }

  /// Counts one launch in the epoch of a task that this thread is running.
  void enter(Epoch& epoch) noexcept {
    constexpr std::uint64_t batch = 64;
    if (&epoch != epoch_) {
      epoch.count.fetch_add(1, std::memory_order_relaxed);
      return;
    }
    if (balance_ == 0) epoch.count.fetch_add(balance_ = batch, std::memory_order_relaxed);
    --balance_;
  }

  void leave(Epoch& epoch) noexcept {
    if (&epoch == epoch_) {
      ++balance_;
    } else {
      epochs_.leave(epoch, 1);
    }
  }

 private:
  Epochs& epochs_;
  Epoch* epoch_ = nullptr;
  std::uint64_t balance_ = 0;
};

}  // namespace weft::detail

#pragma once

// What `sync` waits for. An epoch is the group of the launches that are made outside any other, between two syncs.
// A sync closes the open epoch and waits until it has drained, so it covers what earlier launches go on to launch and
// is not held up by later ones. Each epoch has one more count until the one before it has drained, so they drain in
// order.
//
// A launch may hand its count to a successor in the same epoch, which cannot end before it. So most launches of a graph
// never touch the shared word.

#include "graph/group.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace weft::detail {

class Epochs {
 public:
  /// `on_drained(number)` is called when the epochs up to that one have drained.
  explicit Epochs(std::function<void(std::uint64_t)> on_drained);

  /// Counts one launch in the open epoch. Sequentially consistent: see WatchdogLink.
  [[nodiscard]] Group& enter() noexcept {
    for (;;) {
      // If this epoch is closed and reopened before the exchange, it is the open one again.
      Group& epoch = *open_.load(std::memory_order_acquire);
      std::uint64_t count = epoch.count.load(std::memory_order_relaxed);
      while ((count & Group::closed) == 0) {
        if (epoch.count.compare_exchange_weak(count, count + 1)) return epoch;
      }
    }
  }

  [[nodiscard]] Group* open() const noexcept { return open_.load(std::memory_order_acquire); }

  /// For whoever has drained an epoch.
  void retire(Group& epoch) noexcept;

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
  std::function<void(std::uint64_t)> on_drained_;
  std::atomic<Group*> open_;
  std::atomic<std::uint64_t> drained_{no_epoch};
  std::mutex mutex_;
  std::deque<Group> storage_;
  Group* unused_ = nullptr;  ///< Linked through `next`.
};

}  // namespace weft::detail

#pragma once

#include "platform/spinning.hpp"
#include "schedulers/ready.hpp"

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

namespace weft::detail {

/// A growing ring of ready launches. A pool has one per thread, so the lock is nearly always in its owner's cache.
class ReadyQueue {
 public:
  /// Sequentially consistent, like the store in `push`: see idle_workers.hpp.
  [[nodiscard]] bool empty() const noexcept { return size_.load() == 0; }

  void push(std::span<const Ready> entries) {
    const std::scoped_lock lock(lock_);
    if (held() + entries.size() > ring_.size()) make_room(entries.size());
    std::size_t size = held();
    for (const Ready& ready : entries) at(size++) = ready;
    size_.store(size);
  }

  [[nodiscard]] Ready pop_newest() noexcept {
    const std::scoped_lock lock(lock_);
    const std::size_t size = held();
    if (size == 0) return {};
    size_.store(size - 1, std::memory_order_release);
    return at(size - 1);
  }

  /// The oldest entry of an epoch up to `epoch_limit`, if there is one.
  [[nodiscard]] Ready pop_oldest(std::uint64_t epoch_limit) noexcept;
  [[nodiscard]] bool has(std::uint64_t epoch_limit) noexcept;

  /// Moves the oldest entries into `loot`, newest first: half of them, or with `all` as many as fit. Returns the part
  /// of `loot` that it filled, which is empty too when someone else holds the lock.
  [[nodiscard]] std::span<Ready> steal(std::span<Ready> loot, bool all) noexcept;

  /// Until this time (in Clock's ticks), thieves stay away. On a line of its own, which the owner never touches.
  alignas(line_pair) std::atomic<Clock::rep> left_alone_until{0};

 private:
  [[nodiscard]] std::size_t held() const noexcept { return size_.load(std::memory_order_relaxed); }
  [[nodiscard]] Ready& at(std::size_t position) noexcept { return ring_[(oldest_ + position) & (ring_.size() - 1)]; }
  [[nodiscard]] std::size_t find(std::uint64_t epoch_limit) noexcept;
  void make_room(std::size_t more);

  alignas(line_pair) SpinLock lock_;
  std::atomic<std::size_t> size_{0};  ///< Written under the lock.
  std::size_t oldest_ = 0;
  std::vector<Ready> ring_;  ///< Its size is a power of two.
};

}  // namespace weft::detail

#pragma once

#include "platform/spinning.hpp"
#include "schedulers/ready.hpp"
#include "schedulers/respite.hpp"

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

namespace weft::detail {

/// A growing ring of ready launches. A pool has one per thread, so the lock is nearly always in its owner's cache.
class ReadyQueue {
 public:
  /// How far ahead of its pops the owner fetches nodes, which are in their launcher's cache.
  static constexpr std::size_t prefetch_distance = 4;

  /// Sequentially consistent, like the store in `push`: see idle_workers.hpp.
  [[nodiscard]] bool empty() const noexcept { return size_.load() == 0; }

  void push(std::span<const Ready> entries) {
    const std::scoped_lock lock(lock_);
    if (held() + entries.size() > ring_.size()) make_room(entries.size());
    std::size_t size = held();
    for (const Ready& ready : entries) at(size++) = ready;
    size_.store(size);
    // A thief has read these lines since they were last written, and the store above would wait for them.
    prefetch_for_write(&at(size + 12));
  }

  /// Swaps the newest entry with the one that its lot picks.
  void shuffle_newest() noexcept;

  /// The newest entry, if it is of an epoch up to `epoch_limit`.
  [[nodiscard]] Ready pop_newest(std::uint64_t epoch_limit) noexcept {
    if (empty()) return {};
    const std::scoped_lock lock(lock_);
    const std::size_t size = held();
    if (size == 0 || at(size - 1).epoch > epoch_limit) return {};
    size_.store(size - 1, std::memory_order_release);
    if (size > prefetch_distance) prefetch_for_write(at(size - 1 - prefetch_distance).node.node, sizeof(Node));
    return at(size - 1);
  }

  /// The oldest entry of an epoch up to `epoch_limit`, if there is one.
  [[nodiscard]] Ready pop_oldest(std::uint64_t epoch_limit) noexcept;
  [[nodiscard]] bool has(std::uint64_t epoch_limit) noexcept;

  /// Moves the oldest entries of epochs up to `epoch_limit` into `loot`, newest first: half of them, or with `all` as
  /// many as fit. Returns the part of `loot` that it filled.
  [[nodiscard]] std::span<Ready> steal(std::span<Ready> loot, bool all, std::uint64_t epoch_limit) noexcept;

  /// Keeps thieves away for a while. On a line of its own, so that they can poll it without disturbing the owner.
  alignas(line_pair) Respite respite;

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

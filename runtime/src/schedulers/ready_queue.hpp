#pragma once

#include "platform/spinning.hpp"
#include "schedulers/ready.hpp"
#include "schedulers/respite.hpp"

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail {

/// A growing ring of ready launches. A pool has one per thread, so the lock is nearly always in its owner's cache.
class ReadyQueue {
 public:
  /// How far ahead of its pops the owner fetches nodes, which are in their launcher's cache.
  static constexpr std::size_t prefetch_distance = 4;

  /// False also while the queue is locked. So taking the lock, which is sequentially consistent like this load, is what
  /// publishes a push (see idle_workers.hpp), and a push costs one atomic operation.
  [[nodiscard]] bool empty() const noexcept { return word_.load() == 0; }

  void push(std::span<const Ready> entries) {
    const Lock lock(*this);
    if (size_ + entries.size() > ring_.size()) make_room(entries.size());
    for (const Ready& ready : entries) at(size_++) = ready;
    // A thief has read these lines since they were last written, and the next atomic operation would wait for them.
    prefetch_for_write(&at(size_ + 12));
  }

  /// Swaps the newest entry with the one that its lot picks.
  void shuffle_newest() noexcept;

  /// The newest entry, if it is of an epoch up to `epoch_limit`.
  [[nodiscard]] Ready pop_newest(std::uint64_t epoch_limit) noexcept {
    if (empty()) return {};
    const Lock lock(*this);
    const std::size_t size = size_;
    if (size == 0 || at(size - 1).epoch > epoch_limit) return {};
    --size_;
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
  static constexpr std::size_t locked = SIZE_MAX;

  class Lock {
   public:
    explicit Lock(ReadyQueue& queue) noexcept : queue_(queue) {
      for (Backoff backoff; queue.word_.exchange(locked) == locked;) {
        while (queue.word_.load(relaxed) == locked) backoff.pause();
      }
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { queue_.word_.store(queue_.size_, std::memory_order_release); }

   private:
    ReadyQueue& queue_;
  };

  [[nodiscard]] Ready& at(std::size_t position) noexcept { return ring_[(oldest_ + position) & (ring_.size() - 1)]; }
  [[nodiscard]] std::size_t find(std::uint64_t epoch_limit) noexcept;
  void make_room(std::size_t more);

  alignas(line_pair) std::atomic<std::size_t> word_{0};  ///< `locked`, or the size. The rest is under that lock.
  std::size_t size_ = 0;
  std::size_t oldest_ = 0;
  std::vector<Ready> ring_;  ///< Its size is a power of two.
};

}  // namespace weft::detail

#pragma once

#include "execution/scheduler.hpp"
#include "schedulers/by_epoch.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace weft::detail {

/// Ready launches, newest last. A pool has one per thread, so the lock is nearly always in its owner's cache.
class ReadyQueue {
 public:
  /// False also while the queue is locked. So taking the lock, which is sequentially consistent like this load, is what
  /// publishes a push (see parking_lot.hpp), and a push costs one atomic operation.
  [[nodiscard]] bool empty() const noexcept { return word_.load() == Word::empty; }
  /// Not empty, and worth a thief's try.
  [[nodiscard]] bool is_open() const noexcept { return word_.load(relaxed) == Word::filled; }
  [[nodiscard]] bool has(std::uint64_t epoch_limit) noexcept;

  /// A `lot` other than zero picks an entry for the last one to change places with.
  void push(std::span<const WeakNode> entries, std::uint64_t epoch, std::uint32_t lot = 0) {
    const Lock lock(*this);
    rings_.add_to(epoch, [&](Ring& ring) { ring.push(entries, lot); });
  }

  /// These take from the epochs up to `epoch_limit` only.
  [[nodiscard]] WeakNode pop_newest(std::uint64_t epoch_limit) noexcept;
  [[nodiscard]] WeakNode pop_oldest(std::uint64_t epoch_limit) noexcept;

  /// Stops at the newest entry that is not stale.
  void drop_newest_stale() noexcept;

  struct Loot {
    std::span<WeakNode> entries;  ///< Newest first.
    std::uint64_t epoch = 0;
  };
  /// Moves the oldest entries of one epoch into `room`: half of them, or with `all` as many as fit. It gives up if
  /// the queue is locked: thieves that queued for it would keep its owner out.
  [[nodiscard]] Loot steal(std::span<WeakNode> room, bool all, std::uint64_t epoch_limit) noexcept;

 private:
  class Ring {
   public:
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    void push(std::span<const WeakNode> entries, std::uint32_t lot) {
      if (size_ + entries.size() > slots_.size()) make_room(entries.size());
      for (const WeakNode& entry : entries) at(size_++) = entry;
      if (lot != 0) std::swap(at(size_ - 1), at(lot % size_));
      // A thief has read these lines since they were last written, and the next atomic operation would wait for them.
      prefetch_for_write(&at(size_ + 4 * cache_line / sizeof(WeakNode)));
    }
    [[nodiscard]] WeakNode newest() noexcept { return at(size_ - 1); }
    WeakNode pop_newest() noexcept;
    WeakNode pop_oldest() noexcept;
    void drop_stale() noexcept;

   private:
    [[nodiscard]] WeakNode& at(std::size_t place) noexcept { return slots_[(oldest_ + place) & (slots_.size() - 1)]; }
    void make_room(std::size_t more);

    std::size_t size_ = 0;
    std::size_t oldest_ = 0;
    std::vector<WeakNode> slots_;  ///< Its size is a power of two.
  };

  [[nodiscard]] Loot take_oldest(std::span<WeakNode> room, bool all, std::uint64_t epoch_limit) noexcept;

  enum class Word : std::uint8_t { empty, filled, locked };

  class Lock {
   public:
    explicit Lock(ReadyQueue& queue) noexcept : queue_(queue) {
      for (Backoff backoff; queue.word_.exchange(Word::locked) == Word::locked;) {
        while (queue.word_.load(relaxed) == Word::locked) backoff.pause();
      }
    }
    Lock(ReadyQueue& queue, std::adopt_lock_t /*held*/) noexcept : queue_(queue) {}
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { queue_.word_.store(queue_.rings_.empty() ? Word::empty : Word::filled, std::memory_order_release); }

   private:
    ReadyQueue& queue_;
  };

  alignas(line_pair) std::atomic<Word> word_{Word::empty};
  /// Under the lock, but off its line, which idle threads keep fetching.
  alignas(cache_line) ByEpoch<Ring> rings_;
};

}  // namespace weft::detail

#pragma once

// The sleep/wake protocol of the sleeping pool. tests/runtime/models/sleep_wake.pml checks it.
//
// A worker is busy, spinning, searching or asleep. A searcher is a spinner that is counted, and so answers for new
// work: while there is one, nobody need be woken. Spinners become searchers only when someone sleeps, so a pool that is
// wide awake never writes the shared word.
//
//   A producer        publishes its work, then reads the counts, and wakes a sleeper if nobody searches.
//   A worker that     counts itself asleep (and no longer searching), and parks. If that leaves no searcher, it
//     gives up        first looks for work once more, and stays awake if there is any.
//   A searcher that   stops counting as one, then looks for more work, and if there is any acts as its producer.
//     finds work
//   A woken worker    is a searcher from the moment that its waker takes it off the list.
//
// Each of these is a write followed by a read, all sequentially consistent. So a producer that saw no sleeper has its
// work seen by whoever sleeps next, and one that saw a searcher has it seen by the last searcher to stop, for either
// reason. No work is left beside a sleeper unless a searcher is on its way.

#include "platform/jitter.hpp"
#include "platform/parker.hpp"
#include "platform/spinning.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace weft::detail {

class IdleWorkers {
 public:
  explicit IdleWorkers(std::size_t workers) : beds_(workers) {}

  [[nodiscard]] std::uint32_t sleepers() const noexcept { return counts_.load() & 0xffff; }
  /// Whether new work would go unseen unless someone is woken.
  [[nodiscard]] bool needs_searcher() const noexcept {
    const std::uint32_t counts = counts_.load();
    return counts != 0 && counts < one_searcher;
  }

  void begin_search() noexcept { counts_.fetch_add(one_searcher); }
  void end_search() noexcept { counts_.fetch_sub(one_searcher); }

  /// Wakes the sleeper with the lowest index, so that a light load stays on the same few threads.
  void wake_one() noexcept {
    Bed* woken = nullptr;
    {
      const std::scoped_lock lock(lock_);
      if (sleepers() == 0) return;
      for (woken = beds_.data(); !woken->is_listed.load(std::memory_order_relaxed);) ++woken;
      unlist(*woken);
    }
    jitter();
    woken->parker.unpark();
  }

  /// Sleeps unless `must_stay(nobody_searches)`. Either way the worker is a searcher afterwards.
  template <class MustStay>
  void sleep(std::size_t worker, bool was_searching, MustStay must_stay) noexcept {
    Bed& bed = beds_[worker];
    jitter();
    {
      const std::scoped_lock lock(lock_);
      bed.is_listed.store(true, std::memory_order_relaxed);
      counts_.fetch_add(was_searching ? one_sleeper - one_searcher : one_sleeper);
    }
    jitter();
    if (must_stay(needs_searcher())) {
      const std::scoped_lock lock(lock_);
      if (bed.is_listed.load(std::memory_order_relaxed)) unlist(bed);
    }
    while (bed.is_listed.load(std::memory_order_acquire)) bed.parker.park();
  }

 private:
  static constexpr std::uint32_t one_sleeper = 1;
  static constexpr std::uint32_t one_searcher = 1U << 16;

  struct alignas(cache_line) Bed {
    Parker parker;
    std::atomic<bool> is_listed{false};  ///< Written under the lock.
  };

  void unlist(Bed& bed) noexcept {
    counts_.fetch_add(one_searcher - one_sleeper);
    bed.is_listed.store(false, std::memory_order_release);
  }

  alignas(line_pair) std::atomic<std::uint32_t> counts_{0};
  alignas(line_pair) SpinLock lock_;
  std::vector<Bed> beds_;
};

}  // namespace weft::detail

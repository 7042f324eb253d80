#include "execution/lane.hpp"
#include "execution/ready_heap.hpp"
#include "schedulers/by_epoch.hpp"
#include "schedulers/variants.hpp"

#include <atomic>
#include <mutex>

namespace weft::detail {
namespace {

/// Has no threads: it keeps ready launches in order for the callers that wait.
class SerialScheduler : public Scheduler {
 public:
  SerialScheduler() noexcept : Scheduler({.keeps_order = true, .shares_runs = false}) {}

  void push(Lane& /*lane*/, const Ready& ready) override {
    const std::scoped_lock lock(mutex_);
    heaps_.add_to(ready.epoch, [&](Heap& heap) {
      heap.push(ready);
      // Waits leave stale entries, which must never outnumber the others by much. One is kept, for the bucket's sake.
      if (heap.size() < prune_at_) return;
      heap.drop_stale();
      if (heap.empty()) heap.push(ready);
      prune_at_ = 2 * heap.size() + 64;
    });
    may_have_ready_.store(true);
  }

  [[nodiscard]] WeakNode take(Lane& lane, Priority priority, std::uint64_t epoch_limit) noexcept override {
    if (!may_have_ready_.load()) return {};
    const std::scoped_lock lock(mutex_);
    Entry* entry = first(epoch_limit);
    if (entry == nullptr || entry->bucket.first().priority != priority) return {};
    lane.begin_work();
    count_step();
    return pop(*entry);
  }

  /// It says so of anything at least that urgent, which is true enough where nothing is ever preempted.
  [[nodiscard]] bool has_ready(Lane& /*lane*/, Priority priority, std::uint64_t epoch_limit) noexcept override {
    if (!may_have_ready_.load()) return false;
    const std::scoped_lock lock(mutex_);
    Entry* entry = first(epoch_limit);
    for (; entry != nullptr && is_stale(entry->bucket.first().node); entry = first(epoch_limit)) pop(*entry);
    return entry != nullptr && entry->bucket.first().priority <= priority;
  }

 private:
  using Heap = ReadyHeap<Ready>;
  using Entry = ByEpoch<Heap>::Entry;

  [[nodiscard]] Entry* first(std::uint64_t epoch_limit) noexcept {
    Entry* best = nullptr;
    for (Entry& entry : heaps_.up_to(epoch_limit)) {
      if (best == nullptr || starts_after(best->bucket.first(), entry.bucket.first())) best = &entry;
    }
    return best;
  }

  WeakNode pop(Entry& entry) noexcept {
    const Ready ready = entry.bucket.pop();
    heaps_.drop_if_empty(entry);
    if (heaps_.empty()) may_have_ready_.store(false);
    return ready.node;
  }

  std::mutex mutex_;
  ByEpoch<Heap> heaps_;
  std::size_t prune_at_ = 0;
  std::atomic<bool> may_have_ready_{false};  ///< Keeps a spinning caller off the mutex.
};

}  // namespace

std::unique_ptr<Scheduler> make_serial_scheduler() { return std::make_unique<SerialScheduler>(); }

}  // namespace weft::detail

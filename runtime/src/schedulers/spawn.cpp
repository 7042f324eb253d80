#include "core.hpp"
#include "graph/running.hpp"
#include "schedulers/ordered_queue.hpp"
#include "schedulers/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

namespace weft::detail {
namespace {

/// Makes threads for each launch, which exit with it. Like a pool, it leaves one of `threads` to a waiting caller.
/// Every change that could allow another thread happens under the mutex and is followed by `dispatch`.
class SpawnScheduler : public Scheduler {
 public:
  explicit SpawnScheduler(Core& core) : core_(core), limit_(std::max<std::size_t>(core.settings.threads, 2) - 1) {}

  void submit(Lane& lane, const Ready& ready) override {
    const std::scoped_lock lock(mutex_);
    ready_.prune();
    ready_.push(ready);
    dispatch(lane);
  }

  void share(Lane& lane, Opening /*opening*/) override {
    const std::scoped_lock lock(mutex_);
    dispatch(lane);
  }

  Ready take(Lane& /*lane*/, std::uint64_t epoch_limit) override {
    const std::scoped_lock lock(mutex_);
    return ready_.pop(epoch_limit);
  }

  bool has_ready(Lane& /*lane*/, std::uint64_t epoch_limit) override {
    const std::scoped_lock lock(mutex_);
    return ready_.has(epoch_limit);
  }

  bool has_work_above(Lane& /*lane*/, Priority priority) noexcept override {
    return most_urgent_unserved_.load(std::memory_order_relaxed) < priority;
  }

  void stop() noexcept override {
    std::unique_lock lock(mutex_);
    all_exited_.wait(lock, [&] { return live_.empty(); });
    std::thread last = std::move(last_exited_);
    lock.unlock();
    if (last.joinable()) last.join();
  }

 private:
  struct Spawned {
    Ready ready;
    Opening opening;
    Lane& lane;
    std::thread thread{};
  };

  [[nodiscard]] std::size_t threads_in(Opening opening) const {
    return static_cast<std::size_t>(std::ranges::count(live_, opening, &Spawned::opening));
  }

  /// A Bulk with slices that no thread was made for. Its opener has one, unless it left for more urgent work.
  [[nodiscard]] Opening short_of_threads(Lane& lane, Priority priority) const {
    return Lanes::find_bulk(lane, [&](Opening opening) {
      return opening.ticket.priority() == priority &&
             threads_in(opening) < std::max(opening.bulk->slices(opening.ticket), 2U) - 1;
    });
  }

  void dispatch(Lane& lane) {
    for (const Priority priority : {Priority::high, Priority::normal, Priority::low}) {
      if (serve(lane, priority)) continue;
      most_urgent_unserved_.store(priority, std::memory_order_relaxed);
      return;
    }
    most_urgent_unserved_.store(Priority::low, std::memory_order_relaxed);
  }

  /// Makes threads for the work of one priority, and says whether there were enough.
  bool serve(Lane& lane, Priority priority) {
    while (const Opening opening = short_of_threads(lane, priority)) {
      if (!spawn({}, opening)) return false;
    }
    for (; !ready_.empty() && ready_.first().priority == priority; ready_.pop()) {
      if (!ready_.first().is_stale() && !spawn(ready_.first(), {})) return false;
    }
    return true;
  }

  bool spawn(const Ready& ready, Opening opening) {
    if (live_.size() == limit_) return false;
    Lane& lane = core_.lanes.borrow();
    lane.home = opening ? static_cast<std::uint32_t>(threads_in(opening)) + 1 : 0;
    lane.note_activity(1);  // Busy from now on, so that the closer never takes a starting thread for none.
    const auto self = live_.insert(live_.end(), {ready, opening, lane});
    try {
      self->thread = std::thread([this, self] { run_thread(self); });
      return true;
    } catch (const std::system_error& error) {
      live_.erase(self);
      lane.note_activity(1);
      core_.lanes.give_back(lane);
      if (!std::exchange(warned_, true)) {
        core_.log.write(LogLevel::warn, "the system would not start thread " + std::to_string(live_.size() + 1) + " (" +
                                            error.what() + "); the others and waiting callers run the work");
      }
      return false;
    }
  }

  void run_thread(std::list<Spawned>::iterator self) noexcept {
    Lane& lane = self->lane;
    occupy(lane);
    const Reach reach{.yields = true};
    if (self->ready) {
      help_with(lane, self->ready.node, reach);
    } else {
      execute(lane, {.opening = self->opening}, reach);
    }
    lane.credit.settle();
    vacate(lane);

    std::unique_lock lock(mutex_);
    std::thread earlier = std::exchange(last_exited_, std::move(self->thread));
    lock.unlock();
    // Before giving up our place, or new threads would start faster than old ones are joined, and pile up.
    if (earlier.joinable()) earlier.join();
    lock.lock();
    live_.erase(self);
    dispatch(lane);
    lane.note_activity(1);
    core_.lanes.give_back(lane);
    if (live_.empty()) all_exited_.notify_all();
  }

  Core& core_;
  std::size_t limit_;
  std::mutex mutex_;
  std::condition_variable all_exited_;
  std::atomic<Priority> most_urgent_unserved_{Priority::low};  ///< As of the last dispatch.
  OrderedQueue ready_;
  std::list<Spawned> live_;
  std::thread last_exited_;  ///< Each thread joins the one that exited before it.
  bool warned_ = false;
};

}  // namespace

std::unique_ptr<Scheduler> make_spawn_scheduler(Core& core) { return std::make_unique<SpawnScheduler>(core); }

}  // namespace weft::detail

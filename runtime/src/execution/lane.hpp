#pragma once

#include "execution/credit.hpp"
#include "execution/deal.hpp"
#include "execution/frame.hpp"
#include "execution/journal.hpp"
#include "execution/mailbox.hpp"
#include "execution/observer.hpp"
#include "execution/parking_lot.hpp"
#include "execution/scheduler.hpp"
#include "execution/shuffle.hpp"
#include "execution/siblings.hpp"
#include "execution/spares.hpp"
#include "execution/victim_choice.hpp"
#include "graph/block_pool.hpp"
#include "graph/failure.hpp"
#include "graph/group_pool.hpp"
#include "graph/recent_nodes.hpp"
#include "platform/thread_load.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace weft::detail {

class LaunchSink;
struct WaitScratch;

/// Tells from a few timed tasks whether a thread's launches have lately been cheaper than stealing them.
class TaskCost {
 public:
  [[nodiscard]] bool is_cheap() const noexcept { return mean_ < tuning::cheap_task; }
  [[nodiscard]] bool times_next() noexcept {
    if (--until_timed_ != 0) [[likely]] {
      return false;
    }
    until_timed_ = tuning::task_timing_period;
    return true;
  }
  void time_next() noexcept { until_timed_ = 1; }
  /// One long task tips the mean, and a few cheap ones bring it back.
  void note(Nanoseconds time) noexcept { mean_ += (std::min(time, 5 * tuning::cheap_task) - mean_) / 4; }

 private:
  Nanoseconds mean_ = tuning::cheap_task;
  std::uint32_t until_timed_ = tuning::task_timing_period;
};

/// All that one thread has in one TaskSystem. Workers have one each, and any other thread borrows one from its first
/// call until it exits. Lanes live as long as their Core, so any thread may look into any lane.
struct Lane {
  Lane(Core& system, std::size_t place);
  ~Lane();

  // Read by all, and written seldom.
  Core& core;
  std::atomic<Lane*> next{this};  ///< The lanes of a Core form a ring.
  const std::size_t number;
  Racy<std::size_t> home;  ///< Its slice of every Deal. Workers count from 1, and may change theirs.
  Racy<bool> is_service;   ///< Its thread ends launches from outside, and runs no tasks.
  bool is_spare = false;
  Racy<ThreadId> thread;  ///< Empty while no thread has the lane.
  const std::unique_ptr<Scheduler::PerLane> for_scheduler;

  std::array<Deal, tuning::deals_per_lane> deals;
  Mailbox mailbox;
  alignas(line_pair) Sleeper sleeper;
  alignas(line_pair) FrameStack frames;

  // Written by this thread alone. What is atomic or racy is for those who ask what it is doing.
  alignas(line_pair) std::atomic<std::uint64_t> activity{0};  ///< Odd while it is busy; also rises after each sleep.
  Observers* const observers;                                 ///< Null when there are none, like the next two.
  Shuffle* const shuffle;
  LaunchSink* recorder = nullptr;
  const bool forks_inline;  ///< Nothing here needs a join to take the long way.
  const bool skips_queues;  ///< Otherwise they decide the order in which launches start.
  const bool shares_runs;   ///< As the scheduler says.
  Hold hold = Hold::none;
  bool has_lent = false;  ///< Its place, to a spare thread.
  Credit credit{*this};
  SpinAllowance spin;
  Nanoseconds active_since{};
  Nanoseconds slice_ended{};    ///< When it last finished a home slice.
  Nanoseconds steals_after{};   ///< The end of the grace that follows.
  Nanoseconds lingers_until{};  ///< The end of the lingering that follows a short one.
  Deal* last_deal = nullptr;    ///< Of that slice. The next is likely to come from there.
  VictimChoice victims{*this};
  std::uint32_t turn = 0;         ///< Counts its searches for work.
  bool starts_searching = false;  ///< Its thread was made in answer to a wake-up, and so counts as a searcher.
  TaskCost task_cost;
  unsigned wait_depth = 0;
  Node* sweep_cursor = nullptr;                 ///< See `Core::unqueued`.
  void (*after_nap)(Lane&) noexcept = nullptr;  ///< For the thread that destroys the TaskSystem.
  std::unique_ptr<WaitScratch> unused_scratch;
  FailureRef last_thrown;  ///< See `rethrow`.
  Racy<std::uint64_t> synced_epoch;
  /// When and at which index it began its latest chunk of a dealt loop, from which a thief tells how slow that is.
  Racy<Nanoseconds> chunk_began;
  Racy<std::size_t> chunk_first;
  Journal journal;
  RecentNodes recent_nodes;
  BlockPool::Reserve flow_memory;
  Siblings siblings;
  GroupPool::Cache groups;

  [[nodiscard]] bool is_worker() const noexcept { return home != 0; }
  [[nodiscard]] bool is_in_task() const noexcept { return !frames.empty(); }
  /// Of the task or the `build` that it is in.
  [[nodiscard]] Group& group() const noexcept { return *frames.top().origin->group.get(); }
  [[nodiscard]] std::uint32_t draw_lot() const noexcept { return shuffle != nullptr ? shuffle->draw() : 0; }

  /// A thread is busy from before it takes work until it has none, so that no work is ever out of sight.
  [[nodiscard]] bool is_busy() const noexcept { return activity.load(std::memory_order_acquire) % 2 == 1; }
  void begin_work() noexcept {
    if (is_busy()) return;
    note_activity(1);
    journal.break_run();
  }
  void end_work() noexcept {
    if (is_busy()) note_activity(1);
  }
  void note_activity(std::uint64_t steps) noexcept {
    activity.store(activity.load(std::memory_order_relaxed) + steps, std::memory_order_release);
  }

  /// Makes one of Observer's calls that take a lane.
  template <class Call, class... Arguments>
  void tell(Call call, Arguments&&... arguments) noexcept {
    if (observers != nullptr) [[unlikely]] {
      observers->tell(call, *this, arguments...);
    }
  }

  /// Calls `visit` on each lane, this one first, until it returns something true, and returns that.
  template <class Visit>
  auto find_lane(Visit visit) {
    // Sequentially consistent, so that a thread about to sleep sees a new lane that has just published work.
    for (Lane* lane = this;;) {
      auto found = visit(*lane);
      lane = lane->next.load();
      if (found || lane == this) return found;
    }
  }
};

/// Keeps a thread busy for a scope. Scopes nest.
class Busy {
 public:
  explicit Busy(Lane& lane) noexcept : lane_(lane.is_busy() ? nullptr : &lane) { lane.begin_work(); }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    if (lane_ == nullptr) return;
    lane_->credit.settle();
    lane_->end_work();
  }

 private:
  Lane* lane_;
};

}  // namespace weft::detail

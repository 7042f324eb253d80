#pragma once

#include "graph/bulk.hpp"
#include "graph/epochs.hpp"
#include "graph/failure.hpp"
#include "graph/recent_nodes.hpp"
#include "graph/shuffle.hpp"
#include "lane_status.hpp"
#include "observers/observer.hpp"
#include "platform/parker.hpp"
#include "schedulers/ready_queue.hpp"
#include "settings.hpp"
#include "waiting/wait_room.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace weft::detail {

class Frame;
class Recorder;

/// All that one thread has in one TaskSystem. Workers have one each, and any other thread borrows one from its first
/// call until it exits. Lanes live as long as their Core, so any thread may look into any lane.
struct Lane {
  Lane(Core& system, std::size_t place) noexcept;

  // Read by all, and written seldom.
  Core& core;
  std::atomic<Lane*> next{this};  ///< The lanes of a Core form a ring.
  const std::size_t number;
  bool is_worker = false;
  std::atomic<bool> watches_device{false};
  BulkBoard bulks;

  ReadyQueue queue;                  ///< Used by the pools.
  alignas(line_pair) Parker parker;  ///< Where this thread sleeps in a wait.

  // Written by this thread alone. The atomics are for those who ask what it is doing.
  alignas(line_pair) std::atomic<std::uint64_t> activity{0};  ///< Odd while it is busy; also rises after each sleep.
  Observers* const observers;                                 ///< Null when there are none, like the next.
  Shuffle* const shuffle;
  const Frame* frame = nullptr;  ///< The innermost task on its stack.
  std::uint32_t home = 0;        ///< Its slice of every Bulk.
  EpochCredit credit;
  Patience patience;
  std::vector<Ready> loot;  ///< Room for what it steals.
  RecentNodes recent_nodes;
  Recorder* recorder = nullptr;  ///< Set inside TaskSystem::record.
  std::unique_ptr<WaitRoom> unused_wait_rooms;
  /// Keeps the exception that a wait last threw here from being freed by another thread. The C++ library's own count
  /// makes that safe, but ThreadSanitizer cannot see it and would report a race with the handler.
  FailureRef last_thrown;
  LaneStatus status;

  [[nodiscard]] bool is_busy() const noexcept { return activity.load(std::memory_order_acquire) % 2 == 1; }
  [[nodiscard]] std::uint32_t draw_lot() const noexcept { return shuffle != nullptr ? shuffle->draw() : 0; }
  /// Makes one of Observer's calls that take a lane.
  template <class Call, class... Arguments>
  void tell(Call call, Arguments&&... arguments) noexcept {
    if (observers != nullptr) [[unlikely]] {
      observers->tell(call, *this, arguments...);
    }
  }
  void note_activity(std::uint64_t steps) noexcept {
    activity.store(activity.load(std::memory_order_relaxed) + steps, std::memory_order_release);
  }
};

/// Marks a thread as busy from before it takes work until it has none. Scopes nest.
class Busy {
 public:
  explicit Busy(Lane& lane) noexcept : lane_(lane.is_busy() ? nullptr : &lane) {
    if (lane_ == nullptr) return;
    lane.note_activity(1);
    lane.status.journal.break_run();
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    if (lane_ == nullptr) return;
    lane_->credit.settle();
    lane_->note_activity(1);
  }

 private:
  Lane* lane_;
};

/// Says that this thread is inside a task of `node`. Needs a Busy around it.
class Frame {
 public:
  Frame(Lane& lane, Node& running, Epoch& its_epoch) noexcept
      : node(running), epoch(its_epoch), outer(lane.frame), lane_(lane), shown_(lane.status, running) {
    if (outer == nullptr) lane.credit.switch_to(&epoch);
    lane.frame = this;
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { lane_.frame = outer; }

  Node& node;
  Epoch& epoch;
  const Frame* const outer;

 private:
  Lane& lane_;
  LaneStatus::Running shown_;
};

/// The lanes of one Core.
class Lanes {
 public:
  explicit Lanes(Core& core) noexcept : core_(core) {}

  /// A lane for a pool's worker, which keeps it for good.
  [[nodiscard]] Lane& add_worker(std::uint32_t home);
  [[nodiscard]] Lane& borrow();
  void give_back(Lane& lane) noexcept;
  /// By number, for a thread that has no lane.
  [[nodiscard]] std::vector<const Lane*> all();

  /// Calls `visit` on each lane, `self` first, until it returns something true, and returns that.
  template <class Visit>
  static auto find(Lane& self, Visit visit) {
    // Sequentially consistent, so that a thread about to sleep sees a new lane that has just published work.
    for (Lane* lane = &self;;) {
      auto found = visit(*lane);
      lane = lane->next.load();
      if (found || lane == &self) return found;
    }
  }

  /// The first open Bulk of any lane for which `wanted(Opening)` holds.
  template <class Wanted>
  [[nodiscard]] static Opening find_bulk(Lane& self, Wanted wanted) {
    return find(self, [&](const Lane& lane) { return lane.bulks.find(wanted); });
  }

 private:
  Lane& add(bool is_worker, std::uint32_t home);

  Core& core_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> all_;
  std::vector<Lane*> unused_;
};

/// The lane that the calling thread used last.
struct LastLane {
  std::uint64_t core_id = 0;
  Lane* lane = nullptr;
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local LastLane last_lane;

/// The calling thread's lane in `core`, borrowed if it has none. Throws in a child process that inherited `core`.
[[nodiscard]] Lane& look_up_lane(Core& core);

/// Makes `lane` the calling thread's, for a thread of the runtime's own, until it exits or calls `vacate`.
void occupy(Lane& lane);
void vacate(Lane& lane) noexcept;

/// How many forks lie between the program's start and this process.
[[nodiscard]] unsigned fork_depth() noexcept;

}  // namespace weft::detail

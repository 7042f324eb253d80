#pragma once

#include "execution/deadlocks.hpp"
#include "execution/lanes.hpp"
#include "execution/loop_history.hpp"
#include "execution/pollers.hpp"
#include "execution/stragglers.hpp"
#include "execution/timers.hpp"
#include "execution/watchdog_link.hpp"
#include "graph/task_graph.hpp"
#include "platform/log.hpp"
#include "platform/settings.hpp"

#include <array>
#include <atomic>
#include <memory>

namespace weft::detail {

/// What the threads of one TaskSystem share. Events and Devices keep it too, so it can outlive the TaskSystem, closed.
/// System, at the top, puts it together and takes it down.
class Core : public std::enable_shared_from_this<Core> {
 public:
  /// The calling thread's lane, for a call that makes work and so may run out of memory.
  [[nodiscard]] Lane& lane() { return last_lane.core_id == graph.id ? *last_lane.lane : lanes.look_up(true); }
  /// The same for any other call.
  [[nodiscard]] Lane& lane_without_fail() {
    return last_lane.core_id == graph.id ? *last_lane.lane : lanes.look_up(false);
  }

  [[nodiscard]] bool is_inherited() const noexcept { return fork_depth() != fork_depth_; }
  /// Throws `std::logic_error` in a child process that inherited the Core.
  void require_own_process() const;
  /// Throws `std::logic_error` once the TaskSystem is gone.
  void require_open() const;

  /// To be called before work of high or low priority is published.
  void note_priority() noexcept {
    if (!uses_priorities_) uses_priorities_ = true;
  }
  /// Until then, only the last look before a sleep need consider them.
  [[nodiscard]] bool uses_priorities() const noexcept { return uses_priorities_; }

  /// Keeps waits from falling asleep for a spin budget, because a burst of short GPU launches is under way. Waking a
  /// thread takes as long as thirty of them.
  void expect_news() noexcept;
  [[nodiscard]] bool is_news_due(Nanoseconds now) const noexcept {
    return FastClock::is_recent(news_expected_at_, now, 2 * settings.spin.budget);
  }

  const Settings settings;
  const Log log;
  Observers observers{log};
  const std::unique_ptr<Shuffle> shuffle = settings.shuffle ? std::make_unique<Shuffle>(*settings.shuffle) : nullptr;
  std::unique_ptr<Scheduler> scheduler;
  Pollers pollers;
  ParkingLot lot;
  TaskGraph graph;
  Lanes lanes{*this};
  Deadlocks deadlocks;
  Spares spares{*this};
  Timers timers{*this};
  LoopHistory loop_history;
  Stragglers stragglers;
  WatchdogLink watchdog;

  /// Loops under way of high and of low priority, so that nobody need look for them while there are none.
  alignas(line_pair) std::array<std::atomic<std::size_t>, 3> loops_of_priority{};
  /// Ready nodes that no queue had memory for. While there are any, idle threads sweep the node pool for them.
  std::atomic<std::size_t> unqueued{0};
  /// Waits that have left some of their prerequisites to others.
  std::atomic<int> unfinished_walks{0};

 protected:
  explicit Core(const Options& options);
  ~Core() = default;

  std::atomic<bool> is_closed{false};

 private:
  unsigned fork_depth_ = fork_depth();
  Racy<bool> uses_priorities_;
  alignas(line_pair) Racy<Nanoseconds> news_expected_at_;
};

/// For a call that may run tasks: takes back, for a scope, the place that a `this_task::blocking` around it has lent.
class Unheld {
 public:
  explicit Unheld(Lane& lane) noexcept : lane_(lane), hold_(lane.hold) {
    if (hold_ != Hold::none) lane.core.spares.release(lane);
  }
  Unheld(const Unheld&) = delete;
  Unheld& operator=(const Unheld&) = delete;
  ~Unheld() {
    if (hold_ != Hold::none) lane_.core.spares.hold(lane_, hold_);
  }

 private:
  Lane& lane_;
  const Hold hold_;
};

}  // namespace weft::detail

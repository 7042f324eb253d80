#include "execution/help.hpp"

#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/running.hpp"
#include "execution/stealing.hpp"
#include "platform/jitter.hpp"

namespace weft::detail {
namespace {

constexpr Scope anything{.epoch_limit = every_epoch};

/// What a thread in `help_until` does between two pieces of work. These are the thread's steps of parking_lot.hpp.
class Idling {
 public:
  Idling(Lane& lane, Goal& goal) noexcept
      : lane_(lane),
        goal_(goal),
        blocked_(lane, goal.scope),
        is_outermost_(!lane.is_in_task()),
        is_alone_(is_outermost_ && lane.core.scheduler->traits.workers == 0),
        is_searching_(std::exchange(lane.starts_searching, false)),
        was_working_(!is_outermost_) {}
  Idling(const Idling&) = delete;
  Idling& operator=(const Idling&) = delete;

  ~Idling() {
    end();
    if (!is_outermost_) return;
    lane_.credit.settle();
    lane_.end_work();
  }

  /// Whether the thread must run anything, since nobody else will.
  [[nodiscard]] bool is_last_resort() const noexcept { return is_alone_ && !goal_.has_deadline; }
  [[nodiscard]] bool is_leaving() const noexcept { return is_leaving_; }
  [[nodiscard]] const Deadlocks::Blocked& blocked() const noexcept { return blocked_; }

  [[nodiscard]] Work take_delivery() noexcept {
    Node* node = is_receiving_ ? lane_.mailbox.delivered() : nullptr;
    if (node == nullptr) return {};
    prefetch_for_write(node, sizeof(Node));
    lane_.begin_work();
    is_receiving_ = false;
    return {.launch = {lane_.mailbox.close()}, .is_claimed = true};
  }

  /// The thread has found work, or is leaving.
  void end() noexcept {
    if (is_receiving_) stop_receiving();
    if (is_idle_ || is_searching_ || !was_working_) [[unlikely]] {
      turn_to_work();
    }
  }

  /// The thread has run `work`. Others that end a launch at about the same time may have a successor to spare, and
  /// would have queued it by the end of a look for work.
  void follow(const Work& work) noexcept {
    if (lane_.task_cost.is_cheap()) return;
    if (is_outermost_ && lane_.is_worker()) lane_.core.pollers.poll_between_tasks(lane_);
    if (work.launch.node != nullptr && !lane_.core.scheduler->has_own_ready(lane_)) start_receiving();
  }

  /// The thread has found no work.
  [[gnu::noinline]] void pause() noexcept {
    if (lane_.lingers_until != Nanoseconds{} && linger()) return;
    const Nanoseconds now = FastClock::now();
    if (!std::exchange(is_idle_, true)) {
      if (was_working_) lane_.spin.earn(now - lane_.active_since);
      idle_since_ = now;
      nap_ = tuning::first_nap;
    }
    const Nanoseconds idle = std::chrono::abs(now - idle_since_);
    if (is_outermost_) {
      if (idle >= tuning::credit_hold || lane_.credit.delays_a_wait()) lane_.credit.settle();
      lane_.end_work();
    }
    Core& core = lane_.core;
    if (core.pollers.poll_when_idle(lane_)) {
      idle_since_ = now;
      return;
    }
    if (goal_.has_deadline) stop_searching();
    const bool is_news_due = goal_.rest == Goal::Rest::naps && core.is_news_due(now);
    if (goal_.rest == Goal::Rest::returns) {
      // The next loop of a series, or work that is too young to steal, would only call it back.
      if (lane_.last_deal != nullptr && idle < lane_.spin.get() && lane_.last_deal->is_in_series()) wanted_at_ = now;
      is_leaving_ =
          std::min(idle, std::chrono::abs(now - wanted_at_)) >= tuning::borrowed_spin && !has_work(lane_, anything);
    } else if (goal_.rest != Goal::Rest::spins && idle >= lane_.spin.get() && !is_news_due) {
      return rest(idle);
    }
    if (!is_searching_ && takes() == every_epoch && core.lot.needs_searchers(SIZE_MAX)) {
      core.lot.begin_search();
      is_searching_ = true;
    }
    start_receiving();
    core.settings.spin.pause();
    for (int left = core.settings.spin.yields ? 0 : tuning::glances_per_look; left != 0 && !has_news(); --left)
      cpu_relax();
  }

 private:
  [[nodiscard]] std::uint64_t takes() const noexcept {
    return is_last_resort() ? every_epoch : goal_.scope.epoch_limit;
  }

  [[nodiscard]] bool has_news() noexcept {
    return lane_.mailbox.delivered() != nullptr || has_next_slice(lane_) || goal_.is_reached() || goal_.has_own_work();
  }

  /// Says whether there is news. With sleepers about it must count as a searcher instead, or they would be woken.
  [[nodiscard]] bool linger() noexcept {
    const Nanoseconds until = std::exchange(lane_.lingers_until, {});
    const Core& core = lane_.core;
    if (core.settings.spin.yields || lane_.spin.get() < tuning::linger || core.lot.has_sleepers()) return false;
    while (!has_news()) {
      if (FastClock::has_come(until, FastClock::now())) return false;
    }
    return true;
  }

  void start_receiving() noexcept {
    const Scope& scope = goal_.scope;
    // A thread that may lose its core at any moment should not be given anything.
    if (is_receiving_ || scope.epoch_limit == no_epoch || !scope.follows_edges || lane_.core.settings.spin.yields)
      return;
    lane_.mailbox.open(scope.epoch_limit);
    is_receiving_ = true;
  }

  void stop_receiving() noexcept {
    if (!std::exchange(is_receiving_, false)) return;
    const Busy busy(lane_);
    if (Node* node = lane_.mailbox.close()) give_up_claim(lane_, *node);
  }

  void stop_searching() noexcept {
    if (!std::exchange(is_searching_, false)) return;
    jitter();
    lane_.core.lot.end_search();
    jitter();
    take_last_look(lane_, SIZE_MAX);
  }

  [[gnu::noinline]] void turn_to_work() noexcept {
    Core& core = lane_.core;
    lane_.active_since = FastClock::now();
    was_working_ = true;
    if (std::exchange(is_idle_, false)) lane_.spin.spend(lane_.active_since - idle_since_);
    core.deadlocks.leave(blocked_);
    stop_searching();
    if (lane_.hold != Hold::none) core.spares.release(lane_);
  }

  /// The thread has spun for `idle`, which is its allowance.
  void rest(Nanoseconds idle) noexcept {
    if (!goal_.prepare_rest()) return;
    lane_.spin.spend(idle);
    stop_receiving();
    is_leaving_ = goal_.rest == Goal::Rest::leaves;
    if (!is_leaving_ && sleep()) idle_since_ = FastClock::now();
  }

  /// False after a nap that nobody ended, which is no reason to spin again.
  bool sleep() noexcept {
    ParkingLot& lot = lane_.core.lot;
    if (is_outermost_) lane_.credit.settle();
    Sleeper& sleeper = lane_.sleeper;
    sleeper.takes = takes();
    sleeper.awaits = goal_.epoch;
    sleeper.rank = lane_.home;
    jitter();
    lot.enlist(sleeper, is_searching_);
    jitter();
    const bool is_woken = goal_.is_reached() || sees_work() || park();
    lot.delist(sleeper);
    is_searching_ = sleeper.takes_anything();
    // It replaces a straggler, which may step in for one more loop. Asleep after that, it would never get its turn.
    if (lane_.home != sleeper.rank) lane_.spin.earn(tuning::most_budgets_earned * lane_.core.settings.spin.budget);
    if (is_woken) {
      lane_.core.deadlocks.leave(blocked_);  // What woke it may have closed a cycle.
    } else {
      nap_ = std::min(2 * nap_, goal_.longest_nap());
      lane_.core.deadlocks.prove(blocked_);
      goal_.after_nap();
      if (lane_.after_nap != nullptr) lane_.after_nap(lane_);
    }
    return is_woken;
  }

  [[nodiscard]] bool sees_work() noexcept {
    if (!lane_.frames.has_room(1)) return false;
    if (goal_.has_own_work()) return true;
    if (!lane_.sleeper.takes_anything()) return has_work(lane_, goal_.scope);
    return lane_.core.lot.needs_searchers(1) && has_work(lane_, anything);
  }

  [[nodiscard]] Hold hold() const noexcept {
    if (is_alone_) return goal_.has_deadline ? Hold::long_wait : Hold::outside_task;
    const bool is_long = FastClock::now() - idle_since_ >= tuning::longest_hold;
    // This may be the very thread that the executor would lend.
    if (is_outermost_) return is_long && lane_.core.settings.executor ? Hold::long_wait : Hold::none;
    if (goal_.scope.root != nullptr) return is_long ? Hold::long_join : Hold::join;
    return is_long ? Hold::long_wait : Hold::wait;
  }

  [[nodiscard]] bool park() noexcept {
    Parker& parker = lane_.sleeper.latch.parker;
    if (goal_.rest == Goal::Rest::sleeps) return parker.park();
    Core& core = lane_.core;
    if (!std::exchange(has_slept_, true)) goal_.note_sleep(lane_.journal);
    core.watchdog.notice_wait();
    if (!is_outermost_) core.deadlocks.enter(blocked_);
    if (const Hold reason = hold(); reason != Hold::none) core.spares.hold(lane_, reason);
    const auto start = lane_.observers != nullptr ? Clock::now() : Clock::time_point();
    const bool is_woken = parker.park(lane_.after_nap != nullptr ? tuning::first_nap : nap_);
    lane_.note_activity(2);
    lane_.tell(&Observer::slept, start);
    return is_woken;
  }

  Lane& lane_;
  Goal& goal_;
  Deadlocks::Blocked blocked_;
  Nanoseconds idle_since_{};
  Nanoseconds wanted_at_{};
  Nanoseconds nap_{};
  const bool is_outermost_;
  const bool is_alone_;  ///< It is in no task, and there are no workers.
  bool is_searching_;
  bool was_working_;
  bool is_idle_ = false;
  bool is_receiving_ = false;
  bool has_slept_ = false;
  bool is_leaving_ = false;
};

}  // namespace

std::exception_ptr help_until(Lane& lane, Goal& goal) noexcept {
  const Inside inside(lane);
  const Unheld unheld(lane);
  Idling idling(lane, goal);
  while (!goal.is_reached() && !idling.is_leaving()) {
    if (idling.blocked().is_chosen()) [[unlikely]] {
      return idling.blocked().deadlock();
    }
    Work work = idling.take_delivery();
    if (!work && lane.frames.has_room(1)) work = goal.find(lane);
    if (!work && idling.is_last_resort()) work = find_work(lane, anything);
    if (work) {
      idling.end();
      run_work(lane, work, goal.scope);
      idling.follow(work);
    } else {
      idling.pause();
    }
  }
  return nullptr;
}

}  // namespace weft::detail

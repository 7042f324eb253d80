#include "execution/help.hpp"
#include "execution/stealing.hpp"
#include "platform/relay.hpp"
#include "schedulers/variants.hpp"
#include "schedulers/work_stealing.hpp"

#include <deque>
#include <mutex>
#include <ranges>

namespace weft::detail {
namespace {

/// A thread's whole life: one launch, and then the loops that are under way.
class OneLaunch : public Goal {
 public:
  explicit OneLaunch(Lane& lane) noexcept
      : Goal({.epoch_limit = every_epoch, .is_preemptible = true, .follows_edges = false}, Rest::spins), lane_(lane) {}

  [[nodiscard]] bool is_reached() noexcept override {
    return has_worked_ ? !has_chunk(lane_, scope) : !has_work(lane_, scope);
  }
  [[nodiscard]] Work find(Lane& lane) noexcept override {
    const Work work = has_worked_ ? steal_chunk(lane, scope) : find_work(lane, scope);
    has_worked_ = has_worked_ || work;
    return work;
  }

 private:
  Lane& lane_;
  bool has_worked_ = false;
};

/// Makes threads for each launch, which exit with it. It is a pool whose sleepers have no thread: to wake one is to
/// start a thread, and where a worker would park, this one exits.
class SpawnScheduler : public WorkStealing {
 public:
  explicit SpawnScheduler(Core& its_core) : WorkStealing(its_core, its_core.settings.threads) {}

  void start() override {
    core.lot.wake_for_each();
    for (std::size_t home = 1; home <= traits.workers; ++home) places_.emplace_back(*this, core.lanes.add_worker(home));
    // From the last, so that each goes to the front of the list.
    for (Place& place : std::views::reverse(places_)) core.lot.enlist(place, false);
  }

  void stop() noexcept override {
    is_stopping_.store(true);
    for (Place& place : places_) place.join();
  }

  [[nodiscard]] bool has_idle_thread(Lane& lane) noexcept override {
    return !is_refused_.load() && WorkStealing::has_idle_thread(lane);
  }

 private:
  class Place : public Sleeper {
   public:
    Place(SpawnScheduler& scheduler, Lane& lane) noexcept : scheduler_(scheduler), lane_(lane) {
      takes = every_epoch;
      rank = lane.home;
    }

    void wake() noexcept override {
      const std::scoped_lock lock(mutex_);
      if (scheduler_.is_stopping_.load()) return;
      try {
        threads_.start([this] { run(); });
        scheduler_.is_refused_.store(false);
      } catch (const std::exception& error) {
        scheduler_.note_refusal(error);
        lane_.core.lot.enlist(*this, true);
      }
    }

    void join() noexcept {
      // A `wake` that has not seen the stop has started its thread once this is free.
      std::unique_lock{mutex_}.unlock();
      threads_.join();
    }

   private:
    void run() noexcept {
      {
        const WorkerBinding binding(lane_);
        lane_.starts_searching = true;
        OneLaunch goal(lane_);
        static_cast<void>(help_until(lane_, goal));
      }
      // The lane is still ours, since the next thread joins this one before it begins.
      lane_.core.lot.enlist(*this, false);
      look_for_absent_sleeper(lane_);
    }

    SpawnScheduler& scheduler_;
    Lane& lane_;
    std::mutex mutex_;
    Relay threads_;
  };

  void note_refusal(const std::exception& error) noexcept {
    is_refused_.store(true);
    if (has_warned_.exchange(true)) return;
    core.log.write(LogLevel::warn,
                   "the system would not start threads, so the others and waiting callers run the work");
    core.log.write(LogLevel::warn, error.what());
  }

  std::deque<Place> places_;
  std::atomic<bool> is_stopping_{false};
  std::atomic<bool> is_refused_{false};
  std::atomic<bool> has_warned_{false};
};

}  // namespace

std::unique_ptr<Scheduler> make_spawn_scheduler(Core& core) { return std::make_unique<SpawnScheduler>(core); }

}  // namespace weft::detail

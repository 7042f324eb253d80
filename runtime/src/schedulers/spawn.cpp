#include "execution/stealing.hpp"
#include "platform/relay.hpp"
#include "schedulers/on_demand.hpp"
#include "schedulers/variants.hpp"

#include <mutex>
#include <vector>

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

/// Makes threads for each launch, which exit with it.
class SpawnScheduler : public OnDemand {
 public:
  explicit SpawnScheduler(Core& its_core) : OnDemand(its_core, its_core.settings.threads), starters_(traits.workers) {
    core.lot.wake_for_each();
  }

  void stop() noexcept override {
    is_stopping_.store(true);
    for (Starter& starter : starters_) {
      // A call that has not seen the stop has started its thread once this is free.
      std::unique_lock{starter.mutex}.unlock();
      starter.threads.join();
    }
  }

 private:
  struct Starter {
    std::mutex mutex;
    Relay threads;
  };

  // A thread that has been started is sure to come, and so counts as a searcher at once.
  void call_threads(std::size_t vacancies) noexcept override {
    for (; vacancies != 0; --vacancies) {
      core.lot.begin_search();
      const std::size_t home = take_home(0);
      try {
        start_thread(home);
      } catch (const std::exception& error) {
        give_back_home(home);
        core.lot.end_search();
        return note_refusal(vacancies, error.what());
      }
    }
  }

  void start_thread(std::size_t home) {
    Starter& starter = starters_[home];
    const std::scoped_lock lock(starter.mutex);
    if (is_stopping_.load()) return;
    starter.threads.start(core.settings.task_threads, "weft-spawn", [this, home] {
      OneLaunch goal(lane_of(home));
      serve(home, goal, true);
    });
  }

  std::atomic<bool> is_stopping_{false};
  std::vector<Starter> starters_;
};

}  // namespace

std::unique_ptr<Scheduler> make_spawn_scheduler(Core& core) { return std::make_unique<SpawnScheduler>(core); }

}  // namespace weft::detail

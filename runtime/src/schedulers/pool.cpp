#include "execution/help.hpp"
#include "platform/cpu_spread.hpp"
#include "schedulers/variants.hpp"
#include "schedulers/work_stealing.hpp"

#include <system_error>

namespace weft::detail {
namespace {

/// The `spin` and `sleep` variants: workers that help with anything until the pool stops.
class PoolScheduler : public WorkStealing {
 public:
  /// Workers beyond the CPUs get no slice of their own.
  PoolScheduler(Core& its_core, bool sleeps)
      : WorkStealing(its_core, std::min(its_core.settings.threads, its_core.settings.cpus)), sleeps_(sleeps) {}

  void start() override {
    threads_.reserve(traits.workers);
    try {
      for (std::size_t home = 1; home <= traits.workers; ++home) {
        threads_.emplace_back(core.settings.task_threads, "weft-" + std::to_string(home),
                              [this, &lane = core.lanes.add_worker(home)] { work(lane); });
      }
    } catch (const std::system_error& error) {
      const std::size_t started = threads_.size();
      stop();
      throw std::system_error(error.code(), "the system would start only " + std::to_string(started) + " of " +
                                                std::to_string(traits.workers) + " worker threads");
    } catch (...) {
      stop();
      throw;
    }
  }

  void stop() noexcept override {
    is_stopping_.store(true);
    core.lot.wake_all();
    threads_.clear();
  }

 private:
  class UntilStopped : public Goal {
   public:
    explicit UntilStopped(PoolScheduler& pool) noexcept
        : Goal({.epoch_limit = every_epoch, .is_preemptible = true}, pool.sleeps_ ? Rest::sleeps : Rest::spins),
          pool_(pool) {}

    [[nodiscard]] bool is_reached() noexcept override { return pool_.is_stopping_.load(); }

   private:
    PoolScheduler& pool_;
  };

  void work(Lane& lane) noexcept {
    spread_.settle();
    const WorkerBinding binding(lane);
    UntilStopped goal(*this);
    static_cast<void>(help_until(lane, goal));
  }

  const bool sleeps_;
  CpuSpread spread_;
  std::atomic<bool> is_stopping_{false};
  std::vector<Thread> threads_;
};

}  // namespace

std::unique_ptr<Scheduler> make_pool_scheduler(Core& core, bool sleeps) {
  return std::make_unique<PoolScheduler>(core, sleeps);
}

}  // namespace weft::detail

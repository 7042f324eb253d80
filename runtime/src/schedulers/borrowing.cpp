// Workers that are borrowed from `Options::executor`. A job may come late or never, if the host's threads are all held.
// So its place counts as a searcher only once it has come, and until then producers go on to other places, and at last
// to a spare.

#include "schedulers/on_demand.hpp"
#include "schedulers/variants.hpp"

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace weft::detail {
namespace {

class UntilIdle : public Goal {
 public:
  UntilIdle() noexcept : Goal({.epoch_limit = every_epoch, .is_preemptible = true}, Rest::returns) {}

  [[nodiscard]] bool is_reached() noexcept override { return false; }
};

/// Any thread may come for any place. Each takes the lane that it had last time, since its cache has that lane and the
/// data of its slices.
class Homes {
 public:
  explicit Homes(std::size_t count) : homes_(count) {}

  /// One is free for each place that is out, since a thread gives its home back before it vacates its place.
  [[nodiscard]] std::size_t take() noexcept {
    static constinit thread_local std::size_t own = 0;
    own %= homes_.size();
    while (!homes_[own].lock.try_lock()) own = (own + 1) % homes_.size();
    return own;
  }
  void give_back(std::size_t home) noexcept { homes_[home].lock.unlock(); }

 private:
  struct alignas(line_pair) Home {
    SpinLock lock;
  };

  std::vector<Home> homes_;
};

class BorrowingScheduler : public OnDemand {
 public:
  explicit BorrowingScheduler(Core& its_core)
      : OnDemand(its_core, std::min(its_core.settings.threads, its_core.settings.cpus)), homes_(traits.workers) {}

  void stop() noexcept override {
    for (std::uint32_t seen = *guests_ |= closed; seen != closed; seen = guests_->load()) guests_->wait(seen);
  }

 private:
  /// How many are inside, with the `closed` bit. Jobs share it, since they may outlast the scheduler.
  using Guests = std::atomic<std::uint32_t>;
  static constexpr std::uint32_t closed = 1U << 31;

  /// The place that this thread is handing to the executor, and null once the executor has called it back.
  static inline constinit thread_local const Place* being_offered = nullptr;

  /// Keeps `stop` waiting for a scope, unless it is too late for that.
  class Visiting {
   public:
    explicit Visiting(Guests& guests) noexcept : guests_(guests), is_in_(guests++ < closed) {}
    Visiting(const Visiting&) = delete;
    Visiting& operator=(const Visiting&) = delete;
    ~Visiting() {
      if (--guests_ == closed) guests_.notify_one();
    }

    explicit operator bool() const noexcept { return is_in_; }

   private:
    Guests& guests_;
    const bool is_in_;
  };

  // The place stops counting before the call, so that the job finds the work of any producer that it kept from waking
  // another. The executor may be gone once `stop` has returned.
  void call_thread(Place& place) override {
    core.lot.end_search();
    const Visiting visiting(*guests_);
    if (!visiting) return;
    const Place* outer = std::exchange(being_offered, &place);
    try {
      core.settings.executor([guests = guests_, this, &place] { visit(*guests, this, place); });
      if (being_offered == nullptr)
        throw std::logic_error("it called the job at once, and a launch must never run a task");
    } catch (...) {
      being_offered = outer;
      core.lot.begin_search();
      throw;
    }
    being_offered = outer;
  }

  /// The other two are gone if it comes too late.
  static void visit(Guests& guests, BorrowingScheduler* scheduler, Place& place) noexcept {
    if (being_offered == &place) {
      being_offered = nullptr;
      return;
    }
    const Visiting visiting(guests);
    if (!visiting) return;
    scheduler->core.lot.begin_search();
    const std::size_t home = scheduler->homes_.take();
    UntilIdle goal;
    serve(scheduler->lane_of(home), goal);
    scheduler->homes_.give_back(home);
    place.vacate();
  }

  Homes homes_;
  const std::shared_ptr<Guests> guests_ = std::make_shared<Guests>();
};

}  // namespace

std::unique_ptr<Scheduler> make_borrowing_scheduler(Core& core) { return std::make_unique<BorrowingScheduler>(core); }

}  // namespace weft::detail

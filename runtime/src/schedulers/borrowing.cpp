// Workers that are borrowed from `Options::executor`. A job may come late or never, if the host's threads are all held.
// So its place counts as a searcher only once it has come, and until then producers go on to other places, and at last
// to a spare.

#include "schedulers/on_demand.hpp"
#include "schedulers/variants.hpp"

#include <condition_variable>
#include <mutex>
#include <stdexcept>

namespace weft::detail {
namespace {

class UntilIdle : public Goal {
 public:
  UntilIdle() noexcept : Goal({.epoch_limit = every_epoch, .is_preemptible = true}, Rest::returns) {}

  [[nodiscard]] bool is_reached() noexcept override { return false; }
};

class BorrowingScheduler : public OnDemand {
 public:
  explicit BorrowingScheduler(Core& its_core)
      : OnDemand(its_core, std::min(its_core.settings.threads, its_core.settings.cpus)) {}

  void stop() noexcept override {
    std::unique_lock lock(guests_->mutex);
    guests_->is_closed = true;
    guests_->one_left.wait(lock, [&] { return guests_->inside == 0; });
  }

 private:
  /// Jobs share it, since they may outlast the scheduler.
  struct Guests {
    std::mutex mutex;
    std::condition_variable one_left;
    std::size_t inside = 0;
    bool is_closed = false;
  };

  /// The place that this thread is handing to the executor, and null once the executor has called it back.
  static inline constinit thread_local const Place* being_offered = nullptr;

  /// Keeps `stop` waiting for a scope, unless it is too late for that.
  class Visiting {
   public:
    explicit Visiting(Guests& guests) noexcept : guests_(guests) {
      const std::scoped_lock lock(guests.mutex);
      is_in_ = !guests.is_closed;
      if (is_in_) ++guests.inside;
    }
    Visiting(const Visiting&) = delete;
    Visiting& operator=(const Visiting&) = delete;
    ~Visiting() {
      if (!is_in_) return;
      const std::scoped_lock lock(guests_.mutex);
      if (--guests_.inside == 0 && guests_.is_closed) guests_.one_left.notify_one();
    }

    explicit operator bool() const noexcept { return is_in_; }

   private:
    Guests& guests_;
    bool is_in_;
  };

  // The place stops counting before the call, so that the job finds the work of any producer that it kept from waking
  // another. The executor may be gone once `stop` has returned.
  void call_thread(Place& place) override {
    core.lot.end_search();
    const Visiting visiting(*guests_);
    if (!visiting) return;
    const Place* outer = std::exchange(being_offered, &place);
    try {
      core.settings.executor([guests = guests_, &place] { visit(*guests, place); });
      if (being_offered == nullptr)
        throw std::logic_error("it called the job at once, and a launch must never run a task");
    } catch (...) {
      being_offered = outer;
      core.lot.begin_search();
      throw;
    }
    being_offered = outer;
  }

  static void visit(Guests& guests, Place& place) noexcept {
    if (being_offered == &place) {
      being_offered = nullptr;
      return;
    }
    const Visiting visiting(guests);
    if (!visiting) return;
    place.lane.core.lot.begin_search();
    UntilIdle goal;
    place.serve(goal);
  }

  const std::shared_ptr<Guests> guests_ = std::make_shared<Guests>();
};

}  // namespace

std::unique_ptr<Scheduler> make_borrowing_scheduler(Core& core) { return std::make_unique<BorrowingScheduler>(core); }

}  // namespace weft::detail

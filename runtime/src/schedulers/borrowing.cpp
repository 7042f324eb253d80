// Workers that are borrowed from `Options::executor`. A job may come late or never, if the host's threads are all held.
// Until it does, producers go on to other vacancies, and to a spare if one may come.

#include "execution/stealing.hpp"
#include "schedulers/on_demand.hpp"
#include "schedulers/variants.hpp"

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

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
    std::atomic<std::uint32_t>& inside = guests_->inside;
    for (std::uint32_t seen = inside |= closed; seen != closed; seen = inside.load()) inside.wait(seen);
  }

 private:
  /// Jobs share it, since they may outlast the scheduler.
  struct alignas(line_pair) Guests {
    std::atomic<std::uint32_t> inside{0};  ///< With the `closed` bit.
  };
  static constexpr std::uint32_t closed = 1U << 31;

  /// An executor that throws may have kept its job. So the vacancies go to the job or back, whichever comes first.
  struct Offer {
    Offer(std::shared_ptr<Guests> its_guests, std::size_t share) noexcept
        : guests(std::move(its_guests)), vacancies(share) {}

    const std::shared_ptr<Guests> guests;
    std::atomic<std::size_t> vacancies;
  };
  /// Whose executor this thread is calling.
  static inline constinit thread_local const Guests* offering = nullptr;

  /// Keeps `stop` waiting for a scope, unless it is too late for that.
  class Visiting {
   public:
    explicit Visiting(Guests& guests) noexcept : inside_(guests.inside), is_in_(inside_++ < closed) {}
    Visiting(const Visiting&) = delete;
    Visiting& operator=(const Visiting&) = delete;
    ~Visiting() {
      if (--inside_ == closed) inside_.notify_one();
    }

    explicit operator bool() const noexcept { return is_in_; }

   private:
    std::atomic<std::uint32_t>& inside_;
    const bool is_in_;
  };

  // The executor may be gone once `stop` has returned.
  void call_threads(std::size_t vacancies) noexcept override {
    if (const Visiting visiting(*guests_); visiting) offer_jobs(vacancies);
  }

  /// Each job answers for a share of those that are left, so the threads come as a tree.
  void offer_jobs(std::size_t vacancies) noexcept {
    const Guests* const outer = std::exchange(offering, guests_.get());
    std::shared_ptr<Offer> offer;
    const auto give_back = [&](const char* cause) {
      note_refusal(vacancies + (offer ? offer->vacancies.exchange(0) : 0), cause);
    };
    try {
      for (; vacancies != 0; offer.reset()) {
        const std::size_t share = (vacancies - 1) / tuning::offers_per_arrival + 1;
        offer = std::make_shared<Offer>(guests_, share);
        vacancies -= share;
        core.settings.executor([offer, this] {
          if (const Visiting visiting(*offer->guests); visiting) visit(offer->vacancies.exchange(0));
        });
      }
    } catch (const std::exception& error) {
      give_back(error.what());
    } catch (...) {
      give_back("it threw something that is not a std::exception");
    }
    offering = outer;
  }

  void visit(std::size_t vacancies) noexcept {
    if (vacancies == 0) return;
    if (offering == guests_.get()) {
      return note_refusal(vacancies, "it called the job at once, and a launch must never run a task");
    }
    // The thread's cache has the lane that it had last time, and the data of that lane's slices.
    static constinit thread_local std::size_t last_home = 0;
    const std::size_t home = last_home = take_home(last_home);
    UntilIdle goal;
    if (Lane& lane = lane_of(home); vacancies > 1) {
      const bool is_in_time = has_next_slice(lane) || has_work(lane, goal.scope);
      is_in_time ? offer_jobs(vacancies - 1) : core.lot.add_vacancies(vacancies - 1);
    }
    const bool is_searching = core.lot.has_sleepers();
    if (is_searching) core.lot.begin_search();
    serve(home, goal, is_searching);
  }

  const std::shared_ptr<Guests> guests_ = std::make_shared<Guests>();
};

}  // namespace

std::unique_ptr<Scheduler> make_borrowing_scheduler(Core& core) { return std::make_unique<BorrowingScheduler>(core); }

}  // namespace weft::detail

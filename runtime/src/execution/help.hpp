#pragma once

// The one loop in which a thread waits. A worker, a `wait`, a `sync`, a `run` and the destructor differ only in their
// Goal: when they are done, and what they may run until then.

#include "execution/finding.hpp"
#include "execution/lane.hpp"
#include "execution/scope.hpp"

#include <exception>

namespace weft::detail {

class Goal {
 public:
  /// What a thread does once it has spun for its allowance.
  enum class Rest : std::uint8_t {
    /// It sleeps, and looks around ever more seldom. Then it proves deadlocks, and joins loops that have begun inside
    /// the work that it waits for. It never relies on that to be woken.
    naps,
    sleeps,  ///< Until it is woken.
    spins,
    leaves,   ///< `help_until` returns.
    returns,  ///< The same after a moment only, since the thread is wanted elsewhere.
  };

  explicit Goal(const Scope& its_scope, Rest its_rest = Rest::naps) noexcept : scope(its_scope), rest(its_rest) {}
  virtual ~Goal() = default;

  /// Sequentially consistent. Whoever makes it true must then notify the thread's Latch, or wake it from the lot.
  [[nodiscard]] virtual bool is_reached() noexcept = 0;
  [[nodiscard]] virtual Work find(Lane& lane) noexcept { return find_work(lane, scope); }
  /// The last look, for work that only this thread is told of.
  [[nodiscard]] virtual bool has_own_work() noexcept { return false; }

  /// The thread has spun for its allowance. False if it must call `find` once more before it sleeps.
  [[nodiscard]] virtual bool prepare_rest() noexcept { return true; }
  /// Called as the thread first goes to sleep, and after each nap that nobody ended.
  virtual void note_sleep(Journal& /*journal*/) noexcept {}
  virtual void after_nap() noexcept {}
  [[nodiscard]] virtual Nanoseconds longest_nap() noexcept { return tuning::longest_nap; }

  Scope scope;
  const Rest rest;
  std::uint64_t epoch = no_epoch;  ///< That it waits to see drained.
  bool has_deadline = false;       ///< Even with no workers it must leave other work to a spare.
};

/// Runs work within the goal's scope until the goal is reached, and then returns null. Returns a `Deadlock` instead if
/// it is for a launch, and is chosen to break a cycle.
[[nodiscard]] std::exception_ptr help_until(Lane& lane, Goal& goal) noexcept;

}  // namespace weft::detail

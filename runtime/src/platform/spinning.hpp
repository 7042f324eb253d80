#pragma once

#include "platform/processor.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace weft::detail {

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::nanoseconds;

/// Paces a wait for a lock that is held for nanoseconds, unless its holder has lost its core.
class Backoff {
 public:
  void pause() noexcept {
    if (++rounds_ < 128) {
      cpu_relax();
    } else {
      sched_yield();
    }
  }

 private:
  unsigned rounds_ = 0;
};

class SpinLock {
 public:
  bool try_lock() noexcept {
    return !held_.load(std::memory_order_relaxed) && !held_.exchange(true, std::memory_order_acquire);
  }
  void lock() noexcept {
    if (!held_.exchange(true, std::memory_order_acquire)) return;
    for (Backoff backoff; !try_lock();) backoff.pause();
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

/// How a thread with nothing to do passes the time before it sleeps.
struct SpinPolicy {
  Nanoseconds budget{};
  bool yields = false;  ///< There are more threads than cores, so the one we wait for may need ours.

  void pause() const noexcept {
    if (yields) {
      sched_yield();
    } else {
      cpu_relax();
    }
  }

  /// Spins until `done()` or the end of the budget, and says which.
  template <class Done>
  [[nodiscard]] bool spin_until(Done done) const {
    if (done()) return true;
    for (const auto deadline = Clock::now() + budget; Clock::now() < deadline;) {
      pause();
      if (done()) return true;
    }
    return false;
  }
};

/// How long one thread spins. Work earns it more than the budget, up to a limit, because the tail of a long launch is
/// long too and a wake-up would delay the next. It never spins longer than it has worked, plus the budget.
class Patience {
 public:
  explicit Patience(const SpinPolicy& policy) noexcept : policy_(policy) {}

  void earn(Nanoseconds worked) noexcept {
    if (!policy_.yields) earned_ = std::min(earned_ + worked, most_budgets_earned * policy_.budget);
  }
  void spend(Nanoseconds spun) noexcept { earned_ -= std::min(earned_, spun); }
  [[nodiscard]] Nanoseconds allowance() const noexcept { return policy_.budget + earned_; }

  /// Spins until `done()` or the end of the allowance, and says which.
  template <class Done>
  [[nodiscard]] bool spin_until(Done done) {
    if (done()) return true;
    const auto start = Clock::now();
    const bool result = SpinPolicy{allowance(), policy_.yields}.spin_until(done);
    spend(Clock::now() - start);
    return result;
  }

 private:
  static constexpr int most_budgets_earned = 10;

  SpinPolicy policy_;
  Nanoseconds earned_{};
};

}  // namespace weft::detail

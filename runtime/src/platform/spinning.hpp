#pragma once

#include "platform/clock.hpp"
#include "platform/processor.hpp"
#include "platform/tuning.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>

namespace weft::detail {

/// Paces a wait for a lock that is held for nanoseconds, unless its holder has lost its core.
class Backoff {
 public:
  void pause() noexcept {
    if (++rounds_ < tuning::pauses_before_yield) {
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
};

/// How long one thread spins: the budget, and up to a limit as long again as it has worked.
class SpinAllowance {
 public:
  explicit SpinAllowance(const SpinPolicy& policy) noexcept : policy_(policy) {}

  void earn(Nanoseconds worked) noexcept {
    if (!policy_.yields) earned_ = std::clamp(earned_ + worked, {}, tuning::most_budgets_earned * policy_.budget);
  }
  void spend(Nanoseconds spun) noexcept { earn(-spun); }
  [[nodiscard]] Nanoseconds get() const noexcept { return policy_.budget + earned_; }

 private:
  SpinPolicy policy_;
  Nanoseconds earned_{};
};

}  // namespace weft::detail

#pragma once

#include "platform/parker.hpp"
#include "platform/spinning.hpp"

#include <atomic>
#include <mutex>
#include <utility>

namespace weft::detail {

/// Sleeping callers that would run whatever became ready: those in `sync`, and outermost waits under `serial`.
///
/// The sleeper enlists, looks again, then parks. The other side publishes, then calls `wake_all`. All four steps are
/// sequentially consistent, so one side always sees the other.
class Bystanders {
 public:
  class Enlisted {
   public:
    Enlisted(Bystanders& bystanders, Parker& parker) noexcept : bystanders_(bystanders), parker_(parker) {
      const std::scoped_lock lock(bystanders_.lock_);
      next_ = std::exchange(bystanders_.first_, this);
      bystanders_.any_unwoken_.store(true);
    }
    Enlisted(const Enlisted&) = delete;
    Enlisted& operator=(const Enlisted&) = delete;
    ~Enlisted() {
      const std::scoped_lock lock(bystanders_.lock_);
      Enlisted** link = &bystanders_.first_;
      while (*link != this) link = &(*link)->next_;
      *link = next_;
      if (bystanders_.first_ == nullptr) bystanders_.any_unwoken_.store(false);
    }

   private:
    friend class Bystanders;

    Bystanders& bystanders_;
    Parker& parker_;
    Enlisted* next_ = nullptr;
  };

  void wake_all() noexcept {
    if (!any_unwoken_.load()) return;
    Parker* to_wake = nullptr;
    {
      const std::scoped_lock lock(lock_);
      any_unwoken_.store(false);
      for (const Enlisted* sleeper = first_; sleeper != nullptr; sleeper = sleeper->next_) {
        if (!sleeper->parker_.signal()) continue;
        if (Parker* earlier = std::exchange(to_wake, &sleeper->parker_)) earlier->wake();
      }
    }
    if (to_wake != nullptr) to_wake->wake();
  }

 private:
  alignas(line_pair) std::atomic<bool> any_unwoken_{false};
  SpinLock lock_;
  Enlisted* first_ = nullptr;
};

}  // namespace weft::detail

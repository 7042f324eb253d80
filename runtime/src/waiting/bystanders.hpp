#pragma once

#include "platform/parker.hpp"
#include "platform/spinning.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

namespace weft::detail {

/// Sleeping callers that would run whatever became ready: those in `sync`, and outermost waits under `serial`.
///
/// The sleeper enlists, looks again, then parks. The other side publishes, then calls `wake_for`. All four steps are
/// sequentially consistent, so one side always sees the other.
class Bystanders {
 public:
  class Enlisted {
   public:
    /// It would run work of the epochs up to `epoch_limit`.
    Enlisted(Bystanders& bystanders, Parker& parker, std::uint64_t epoch_limit) noexcept
        : bystanders_(bystanders), parker_(parker) {
      const std::scoped_lock lock(bystanders_.lock_);
      next_ = std::exchange(bystanders_.first_, this);
      bystanders_.highest_limit_.store(std::max(bystanders_.highest_limit_.load(), epoch_limit));
    }
    Enlisted(const Enlisted&) = delete;
    Enlisted& operator=(const Enlisted&) = delete;
    ~Enlisted() {
      const std::scoped_lock lock(bystanders_.lock_);
      Enlisted** link = &bystanders_.first_;
      while (*link != this) link = &(*link)->next_;
      *link = next_;
      if (bystanders_.first_ == nullptr) bystanders_.highest_limit_.store(0);
    }

   private:
    friend class Bystanders;

    Bystanders& bystanders_;
    Parker& parker_;
    Enlisted* next_ = nullptr;
  };

  void wake_all() noexcept { wake_for(1); }

  /// Wakes them if any would run work of `epoch`.
  void wake_for(std::uint64_t epoch) noexcept {
    if (highest_limit_.load() < epoch) return;
    Parker* to_wake = nullptr;
    {
      const std::scoped_lock lock(lock_);
      highest_limit_.store(0);
      for (const Enlisted* sleeper = first_; sleeper != nullptr; sleeper = sleeper->next_) {
        if (!sleeper->parker_.signal()) continue;
        if (Parker* earlier = std::exchange(to_wake, &sleeper->parker_)) earlier->wake();
      }
    }
    if (to_wake != nullptr) to_wake->wake();
  }

 private:
  alignas(line_pair) std::atomic<std::uint64_t> highest_limit_{0};  ///< Of the unwoken; epochs count from 1.
  SpinLock lock_;
  Enlisted* first_ = nullptr;
};

}  // namespace weft::detail

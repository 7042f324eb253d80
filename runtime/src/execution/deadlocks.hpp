#pragma once

// Proves deadlocks. A thread that sleeps inside a task holds the loops on its stack until its wait returns, and its
// wait returns only when its target has ended, after all of its predecessors or members. A cycle of such needs can
// never end well, so it is broken even if a timeout would do so later.
//
// Only a new sleeper can close a cycle, or a new member, which wakes the group's waits so that they sleep anew. After
// its first nap a sleeper searches all sleepers, unless another has done so since it came. So a crowd of them shares
// one search, which visits each sleeper, frame and launch once.

#include "execution/scope.hpp"

#include <atomic>
#include <exception>
#include <mutex>

namespace weft::detail {

struct Lane;

class Deadlocks {
 public:
  /// A wait that may come to sleep inside a task. While it is listed, its thread's frames do not change.
  class Blocked {
   public:
    Blocked(Lane& lane, const Scope& scope) noexcept : lane_(lane), scope_(scope) {}

    /// Whether this is the wait that must give up. The caller of a `run` never is, since others use its closure.
    [[nodiscard]] bool is_chosen() const noexcept { return is_chosen_.load(std::memory_order_acquire); }
    [[nodiscard]] std::exception_ptr deadlock() const noexcept { return deadlock_; }

   private:
    friend class Deadlocks;
    friend class CycleSearch;

    Lane& lane_;
    const Scope& scope_;
    std::uint64_t arrival_ = 0;  ///< Zero while it is not listed. Written by its own thread, under the mutex.
    Blocked* next_ = nullptr;    ///< Under the mutex, like the next two.
    Blocked** link_ = nullptr;
    std::exception_ptr deadlock_;
    std::atomic<bool> is_chosen_{false};
  };

  /// Each does nothing if it is listed already, or is not.
  void enter(Blocked& blocked) noexcept;
  void leave(Blocked& blocked) noexcept;

  /// Breaks every cycle, unless that has been done since `blocked` was listed.
  void prove(const Blocked& blocked) noexcept;
  /// The same at once, for whoever is listed.
  void prove_now() noexcept;

 private:
  void search() noexcept;

  std::mutex mutex_;
  Blocked* first_ = nullptr;
  std::uint64_t arrivals_ = 0;
  std::uint64_t searched_arrivals_ = 0;
  Clock::time_point next_search_;
};

}  // namespace weft::detail

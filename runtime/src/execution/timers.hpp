#pragma once

// Timeouts: one heap of deadlines, and one thread that starts with the first. A launch that ends in time does nothing
// here. Its entry names it weakly, and is dropped when it comes to the top or the heap is full.

#include "graph/node.hpp"
#include "platform/thread.hpp"

#include <chrono>
#include <exception>
#include <vector>

namespace weft::detail {

class Core;
struct Lane;

using Timeout = std::chrono::duration<double>;

class Timers {
 public:
  explicit Timers(Core& core) noexcept : core_(core) {}

  /// All that can throw, before the launch is made.
  void prepare(Timeout timeout);
  /// Counts from now.
  void arm(Lane& lane, Node& node, Timeout timeout) noexcept;
  /// Joins the thread. Nothing is outstanding any more.
  void stop() noexcept;

 private:
  struct Timer {
    Clock::time_point due;
    WeakNode node;
    Timeout timeout;
  };

  void make_room();
  void serve() noexcept;

  Core& core_;
  Racy<bool> has_room_;          ///< For all threads that may be between `prepare` and `arm`.
  std::exception_ptr nameless_;  ///< For when there is no memory for a message. Fixed before the thread starts.
  Parker parker_;
  SpinLock lock_;  ///< For all below.
  std::vector<Timer> heap_;
  Clock::time_point wakes_at_ = Clock::time_point::min();  ///< The thread needs no telling of anything later.
  bool is_stopping_ = false;
  Thread thread_;
};

}  // namespace weft::detail

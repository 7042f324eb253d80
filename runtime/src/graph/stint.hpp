#pragma once

#include "graph/ending.hpp"
#include "lane.hpp"

namespace weft::detail {

/// A stretch of one launch's tasks on one thread. Needs a Busy around it.
class Stint {
 public:
  Stint(Lane& lane, Node& node, Epoch& epoch) noexcept : lane_(lane), frame_(lane, node, epoch) {
    lane.tell(&Observer::tasks_begin, node);
  }
  Stint(const Stint&) = delete;
  Stint& operator=(const Stint&) = delete;
  ~Stint() { lane_.tell(&Observer::tasks_end, frame_.node); }

  /// Runs the tasks of [begin, end). One that throws fails the launch.
  void run(RunRange tasks, void* closure, std::size_t begin, std::size_t end, const std::atomic<bool>& stop) noexcept {
    std::atomic<std::size_t>& current = lane_.status.innermost().index;
    try {
      if (lane_.shuffle == nullptr) [[likely]] {
        return tasks(closure, begin, end, stop, current);
      }
      lane_.shuffle->for_each_index(begin, end, [&](std::size_t index) {
        tasks(closure, index, index + 1, stop, current);
        return !stop.load(std::memory_order_relaxed);
      });
    } catch (...) {
      fail_node(frame_.node, std::current_exception());
    }
  }

 private:
  Lane& lane_;
  Frame frame_;
};

}  // namespace weft::detail

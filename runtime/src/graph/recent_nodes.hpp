#pragma once

#include "graph/node.hpp"
#include "platform/processor.hpp"
#include "platform/tuning.hpp"

#include <array>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// A thread that builds a graph comes back to its recent launches, to depend on them or to drop their handles. By then
/// a worker has often run them and has their first line, and the atomic that follows would stall for the whole miss.
/// So each new launch fetches a few older ones back. A line that never left costs nothing.
///
/// One thread's launches have consecutive ids, by which they are kept here.
class RecentNodes {
 public:
  RecentNodes() noexcept { ring_.fill(this); }

  /// Nothing says how far back the thread will go, so it fetches launches of several ages. Launches that reach equally
  /// far back for their last predecessor, which may be null, form rows. The next ones will depend on the launches after
  /// that, and their handles will replace those of the row before.
  void add(WeakNode made, Node* last_predecessor) noexcept {
    for (std::uint64_t age = 64; age <= ring_.size(); age *= 2) fetch(made.id - age);
    ring_[made.id % ring_.size()] = made.node;
    if (last_predecessor == nullptr) return;
    const std::uint64_t row = made.id - last_predecessor->weak().id;
    if (row != std::exchange(last_row_, row)) return;
    fetch(made.id - row + tuning::predecessor_prefetch_distance);
    fetch(made.id - 2 * row + 1);
  }

 private:
  void fetch(std::uint64_t id) const noexcept { prefetch_for_write(ring_[id % ring_.size()]); }

  std::array<const void*, 512> ring_{};
  std::uint64_t last_row_ = 0;
};

}  // namespace weft::detail

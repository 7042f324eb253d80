#pragma once

#include "graph/node.hpp"
#include "schedulers/ordered_queue.hpp"

#include <deque>
#include <memory>
#include <utility>
#include <vector>

namespace weft::detail {

/// The memory of one wait. A thread keeps it for its next, so that waiting allocates nothing once warm.
struct WaitRoom {
  std::deque<Watch> watches;  ///< A wait uses the first few.
  std::vector<std::pair<WeakNode, const Watch*>> unvisited;
  OrderedQueue candidates;
  std::unique_ptr<WaitRoom> next_unused;
};

}  // namespace weft::detail

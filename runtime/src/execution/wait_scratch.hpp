#pragma once

#include "execution/ready_heap.hpp"
#include "graph/watch.hpp"

#include <deque>
#include <memory>
#include <vector>

namespace weft::detail {

/// The memory of one wait. A thread keeps it for its next, so that waiting allocates nothing once warm.
struct WaitScratch {
  /// A watched launch that was ready.
  struct Candidate : Ready {
    Watch* watch;
  };

  std::deque<Watch> watches;  ///< A wait uses the first few.
  std::size_t watch_count = 0;
  std::vector<WeakNode> unvisited;
  std::vector<WeakNode> crowded;    ///< Left to other waits for now.
  ReadyHeap<Candidate> candidates;  ///< It has room for every watch.
  std::unique_ptr<WaitScratch> next_unused;
};

}  // namespace weft::detail

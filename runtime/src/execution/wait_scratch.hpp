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

  /// Makes sure that `take_watch` has one. A wait for a long-lived group reuses those of the members that have ended.
  void reserve_watch() {
    if (idle_watches == nullptr && watch_count >= sweep_at) sweep();
    if (idle_watches == nullptr && watch_count == watches.size()) watches.emplace_back();
    candidates.reserve(watch_count + 1);
  }
  [[nodiscard]] Watch& take_watch() noexcept {
    return idle_watches != nullptr ? *std::exchange(idle_watches, idle_watches->next) : watches[watch_count++];
  }
  void reserve_unvisited(std::size_t more) {
    if (const std::size_t needed = unvisited.size() + more; needed > unvisited.capacity())
      unvisited.reserve(2 * needed);
  }

  void sweep() noexcept {
    std::size_t in_use = 0;
    for (std::size_t place = 0; place < watch_count; ++place) {
      Watch& watch = watches[place];
      if (is_pending(watch.node) || watch.is_noted.load(relaxed)) {
        ++in_use;
      } else {
        watch.next = std::exchange(idle_watches, &watch);
      }
    }
    sweep_at = 2 * in_use + tuning::fewest_swept;
  }

  void clear() noexcept {
    watch_count = 0;
    sweep_at = tuning::fewest_swept;
    idle_watches = nullptr;
    unvisited.clear();
    crowded.clear();
    candidates.clear();
  }

  std::deque<Watch> watches;  ///< A wait uses the first few.
  std::size_t watch_count = 0;
  std::size_t sweep_at = tuning::fewest_swept;
  Watch* idle_watches = nullptr;  ///< Among those few.
  std::vector<WeakNode> unvisited;
  std::vector<WeakNode> crowded;    ///< Left to other waits for now.
  ReadyHeap<Candidate> candidates;  ///< It has room for every watch.
  std::unique_ptr<WaitScratch> next_unused;
};

}  // namespace weft::detail

#include "diagnosis/happens_before.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

namespace weft::detail {

Moment HappensBefore::add(std::vector<Moment> after, std::uint64_t horizon, std::uint64_t epoch) {
  std::erase(after, no_moment);
  for (const Moment earlier : after) horizon = std::max(horizon, moments_[earlier].horizon);
  awaiting_sync_.push_back(moments_.size());
  moments_.push_back({std::move(after), horizon, epoch});
  return moments_.size() - 1;
}

void HappensBefore::settle(Moment moment) {
  ++settlements_;
  for (std::vector<Moment> unvisited{moment}; !unvisited.empty();) {
    Vertex& vertex = moments_[unvisited.back()];
    unvisited.pop_back();
    if (vertex.settled_at != unsettled) continue;
    vertex.settled_at = settlements_;
    ++settled_count_;
    unvisited.insert(unvisited.end(), vertex.after.begin(), vertex.after.end());
  }
}

void HappensBefore::settle_epochs(std::uint64_t last_epoch) {
  std::erase_if(awaiting_sync_, [&](Moment moment) {
    if (moments_[moment].epoch <= last_epoch) settle(moment);
    return moments_[moment].settled_at != unsettled;
  });
}

void HappensBefore::clear() noexcept {
  moments_.clear();
  awaiting_sync_.clear();
  settled_count_ = 0;
}

std::vector<Moment> HappensBefore::unordered(std::vector<Moment> earlier, Moment moment) {
  std::erase_if(earlier, [&](Moment other) { return moments_[other].settled_at <= moments_[moment].horizon; });
  if (earlier.empty()) return earlier;
  const Moment oldest = std::ranges::min(earlier);
  std::unordered_set<Moment> sought(earlier.begin(), earlier.end());

  // Breadth first, since what a launch conflicts with is mostly near it.
  std::vector<Moment> found;
  ++searches_;
  for (std::deque<Moment> unvisited{moment}; !unvisited.empty() && !sought.empty(); unvisited.pop_front()) {
    for (const Moment before : moments_[unvisited.front()].after) {
      if (before < oldest || std::exchange(moments_[before].last_search, searches_) == searches_) continue;
      if (sought.erase(before) != 0) found.push_back(before);
      unvisited.push_back(before);
    }
  }
  // Shortcuts, or each launch of a long chain would walk back to the one that wrote their common input.
  moments_[moment].after.insert(moments_[moment].after.end(), found.begin(), found.end());

  std::erase_if(earlier, [&](Moment other) { return !sought.contains(other); });
  return earlier;
}

}  // namespace weft::detail

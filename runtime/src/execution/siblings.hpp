#pragma once

// Launches that one thread makes in a row, all after the same many others: a step that waits for all of the step
// before. An edge for each pair would have every predecessor count down every sibling, all at once and on the same
// cache lines. So from the third on, siblings come after one launch with no tasks, which comes after the predecessors.
//
// That join is in the siblings' group, and ends no later than the first two can. So no wait or sync lasts longer for
// it.

#include "graph/blueprint.hpp"

#include <utility>
#include <vector>

namespace weft::detail {

struct Lane;

class Siblings {
 public:
  [[nodiscard]] static bool is_wide(std::span<const Launch> after) noexcept {
    return after.size() >= tuning::fewest_shared_predecessors;
  }

  /// `add_launch`, for a user's launch of tasks with many predecessors.
  [[nodiscard]] Launch add(Lane& lane, Blueprint blueprint);

 private:
  using GroupId = std::pair<std::uint64_t, std::uint64_t>;  ///< Its epoch and its node's id: a Group is reused.

  void compare(std::span<const Launch> after, const Group& group);
  /// Empty if the launch is to have its own edges.
  [[nodiscard]] Launch join_for(Lane& lane, const Blueprint& blueprint);

  std::vector<WeakNode> predecessors_;
  GroupId group_;
  std::size_t count_ = 0;
  WeakNode join_;  ///< A handle would keep its failure.
};

}  // namespace weft::detail

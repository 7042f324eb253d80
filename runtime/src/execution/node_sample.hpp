#pragma once

#include "execution/shuffle.hpp"
#include "graph/node.hpp"
#include "platform/tuning.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace weft::detail {

/// The distinct nodes that it was offered, or a random choice of them if they are too many. It does not allocate.
class NodeSample {
 public:
  using Nodes = std::array<WeakNode, tuning::sampled_prerequisites>;

  explicit NodeSample(Shuffle& choices) noexcept : choices_(choices) {}

  [[nodiscard]] bool empty() const noexcept { return offered_ == 0; }

  void offer(WeakNode weak) noexcept {
    if (std::ranges::find(nodes_, weak.node, &WeakNode::node) != nodes_.end()) return;
    const std::size_t place = offered_ < nodes_.size() ? offered_ : choices_.draw() % (offered_ + 1);
    if (place < nodes_.size()) nodes_[place] = weak;
    ++offered_;
  }

  /// Leaves it empty. The unused places are null.
  [[nodiscard]] Nodes take() noexcept {
    offered_ = 0;
    return std::exchange(nodes_, {});
  }

 private:
  Shuffle& choices_;
  Nodes nodes_{};
  std::size_t offered_ = 0;
};

}  // namespace weft::detail

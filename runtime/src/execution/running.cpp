#include "execution/running.hpp"

#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/finding.hpp"
#include "execution/loops.hpp"
#include "graph/blueprint.hpp"

namespace weft::detail {
namespace {

/// The next launch of a chain is probably in its launcher's cache. Each edge in its tail begins less than a line
/// after the first place for one.
void prefetch_successor(const Node& node) noexcept {
  const auto* edge = reinterpret_cast<const std::byte*>(node.successors.load(relaxed));
  if (edge == nullptr) return;
  const std::byte* successor = edge - (offsetof(Node, tail) + Node::tail_size % sizeof(Edge));
  prefetch_for_write(successor, sizeof(Node));
  // One launch is not time enough for the fetch. A chain that was made in one go lies in address order, though.
  if (reinterpret_cast<std::uintptr_t>(edge) - reinterpret_cast<std::uintptr_t>(&node) < 2 * sizeof(Node)) {
    prefetch_for_write(successor + (tuning::node_prefetch_distance - 2) * sizeof(Node), sizeof(Node));
  }
}

/// Returns the node if the caller must end it.
Node* run_claimed(Lane& lane, Node& node, const Scope& scope) noexcept {
  prefetch_successor(node);
  if (!run_launch(lane, node, scope)) return nullptr;
  if (node.pending.load(relaxed) == 0) [[likely]] {
    return &node;
  }
  put_back(lane, node);
  return nullptr;
}

}  // namespace

[[gnu::flatten]] void run_work(Lane& lane, const Work& work, const Scope& scope) noexcept {
  const FloatMode own_mode = float_mode();
  Node* finished = nullptr;
  if (work.launch.node == nullptr) {
    finished = run_chunk(lane, work, scope);
  } else if (work.is_claimed || claim_ready(lane.core, work.launch)) {
    finished = run_claimed(lane, *work.launch.node, scope);
  }
  const Scope* followed = scope.follows_edges && lane.skips_queues ? &scope : nullptr;
  for (unsigned hops = 1; finished != nullptr; ++hops) {
    if (finished->closure_type->destroy != nullptr) [[unlikely]] {
      // What the destructor launches belongs with what the tasks launched.
      Frame& frame = push_launch_frame(lane, *finished);
      destroy_closure(*finished);
      lane.frames.pop(frame);
    }
    const bool gives_way =
        hops % tuning::longest_chain == 0 && scope.is_preemptible && has_work_above(lane, Priority::low);
    Node* next = end_node(lane, *finished, gives_way ? nullptr : followed);
    finished = next != nullptr ? run_claimed(lane, *next, scope) : nullptr;
  }
  ensure_float_mode(own_mode);
}

}  // namespace weft::detail

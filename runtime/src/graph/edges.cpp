#include "graph/edges.hpp"

#include "graph/watch.hpp"

namespace weft::detail {

Edge* seal(NodeLock& lock, Node& node) noexcept {
  wake_watchers(lock, node, true);
  lock.set_phase(node.outcome);
  return node.successors.load(relaxed);
}

void set_failure(Node& node, Failure& failure, Phase outcome) noexcept {
  if (node.failure != nullptr) return;
  retain(failure);
  node.failure = &failure;
  node.outcome = outcome;
  node.stop.store(true, relaxed);
}

void fail_node(Node& node, Failure& failure) noexcept {
  const NodeLock lock(node);
  set_failure(node, failure, Phase::failed);
}

[[gnu::noinline]] void inherit_failure(Node& node, const Node& predecessor) noexcept {
  if (node.kind == Kind::fence) return;
  // The two halves of a GPU launch are one launch to the user.
  const bool same_launch = node.kind == Kind::device && predecessor.kind == Kind::enqueue;
  Phase outcome = same_launch ? predecessor.outcome : Phase::skipped;
  if (node.kind == Kind::device && predecessor.failure->is_device_fault) outcome = Phase::failed;
  const NodeLock lock(node);
  set_failure(node, *predecessor.failure, outcome);
}

}  // namespace weft::detail

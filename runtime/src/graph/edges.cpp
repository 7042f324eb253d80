#include "graph/edges.hpp"

#include "graph/group.hpp"
#include "graph/watch.hpp"

#include <optional>

namespace weft::detail {
namespace {

/// A fence keeps two replays apart, and the two halves of a GPU launch stay together.
bool may_be_cut(const Node& node, const Node& predecessor) noexcept {
  if (predecessor.kind == Kind::enqueue) return node.kind == Kind::enqueue;
  return predecessor.kind != Kind::fence;
}

/// Moves the cut edges of a locked node's list to `swept`, and returns how many others there are.
std::int64_t sweep_successors(Node& node, Edge*& swept) noexcept {
  std::int64_t kept = 0;
  Edge* first = node.successors.load(relaxed);
  for (Edge** link = &first; *link != nullptr;) {
    count_step();
    Edge& edge = **link;
    if (edge.predecessor.load(relaxed) == nullptr) {
      *link = std::exchange(edge.next, std::exchange(swept, &edge));
    } else {
      link = &edge.next;
      ++kept;
    }
  }
  node.successors.store(first, relaxed);
  return kept;
}

}  // namespace

Edge* seal(NodeLock& lock, Node& node) noexcept {
  if (node.watches != nullptr) [[unlikely]] {  // Keeps the loop off the usual path.
    wake_watchers(lock, node, true);
  }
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

[[gnu::noinline]] void inherit_failure(Node& node, const Node& predecessor, FailureLedger& ledger) noexcept {
  if (node.kind == Kind::fence) return;
  if (node.kind == Kind::ended) {
    ledger.report(*predecessor.failure);
    // Its group is still to be entered only if that is an epoch.
    return note_handled(*node.group.get(), *predecessor.failure);
  }
  // The two halves of a GPU launch are one launch to the user.
  const bool same_launch = node.kind == Kind::device && predecessor.kind == Kind::enqueue;
  // A join is cancelled only with its group, whose canceller is on its way to the successors.
  const bool same_cancel = predecessor.kind == Kind::join && predecessor.outcome == Phase::cancelled;
  Phase outcome = same_launch || same_cancel ? predecessor.outcome : Phase::skipped;
  if (node.kind == Kind::device && predecessor.failure->is_device_fault) outcome = Phase::failed;
  const NodeLock lock(node);
  set_failure(node, *predecessor.failure, outcome);
}

std::uint32_t cut_edges(Node& node, bool also_within_group, std::atomic<std::int64_t>& sweep_debt) noexcept {
  std::optional<NodeLock> own_lock(std::in_place, node);
  if (!*own_lock) return 0;
  std::uint32_t cut = 0;
  Edge* swept = nullptr;
  for (Edge& edge : node.edges()) {
    const WeakNode weak = predecessor_of(edge);
    if (weak.node == nullptr) continue;
    const NodeLock lock(weak);
    Node& predecessor = *weak.node;
    if (!lock || !may_be_cut(node, predecessor)) continue;
    const bool is_within_group = predecessor.group != nullptr && predecessor.group == node.group;
    if (is_within_group && !also_within_group) continue;
    if (is_within_group && !predecessor.is_counted) {
      predecessor.is_counted = true;
      predecessor.group->count.fetch_add(1, relaxed);
    }
    retain(node);
    node.has_cut_edges = true;
    edge.predecessor.store(nullptr, std::memory_order_release);
    ++cut;
    // Each cut pays for two steps of a sweep, so an event that is never set does not keep all who gave up on it.
    sweep_debt.fetch_add(sweep_debt.load(relaxed) > 0 ? -2 : sweep_successors(predecessor, swept), relaxed);
  }
  own_lock.reset();
  while (swept != nullptr) release(*std::exchange(swept, swept->next)->successor);
  return cut;
}

void move_edge(Node& node, Node& from, Node& to) noexcept {
  const NodeLock own_lock(node);
  Edge* edge = [&] {
    const NodeLock lock(from);
    Edge* first = from.successors.load(relaxed);
    Edge** link = &first;
    while ((*link)->successor != &node) link = &(*link)->next;
    Edge* found = std::exchange(*link, (*link)->next);
    from.successors.store(first, relaxed);
    return found;
  }();
  const NodeLock lock(to);
  edge->predecessor.store(&to, std::memory_order_release);
  edge->next = to.successors.load(relaxed);
  to.successors.store(edge, relaxed);
}

bool has_successors(const Node& node) noexcept {
  const Edge* edge = node.successors.load(relaxed);
  while (edge != nullptr && edge->predecessor.load(relaxed) == nullptr) edge = edge->next;
  return edge != nullptr;
}

}  // namespace weft::detail

#pragma once

// The steps of the dependency protocol that node.hpp describes.

#include "graph/failure_ledger.hpp"
#include "graph/node.hpp"
#include "platform/jitter.hpp"

#include <span>

namespace weft::detail {

/// Takes off `count` of the caller's own edges and holds, and says whether they were the last.
[[nodiscard]] inline bool reaches_zero(Node& node, std::uint32_t count) noexcept {
  // Only the holder of a count adds one, so who holds all has no one to race with.
  if (node.pending.load(std::memory_order_acquire) != count) {
    return node.pending.fetch_sub(count, std::memory_order_acq_rel) == count;
  }
  node.pending.store(0, relaxed);
  return true;
}

/// Publishes the end of a locked node, wakes the waits for it, and returns its edges, newest first.
[[nodiscard]] Edge* seal(NodeLock& lock, Node& node) noexcept;

/// Makes a locked node end in `outcome`, unless it has a failure already.
void set_failure(Node& node, Failure& failure, Phase outcome) noexcept;
/// Makes a node that has not ended end as failed, likewise.
void fail_node(Node& node, Failure& failure) noexcept;
/// Makes `node` end as skipped because of `predecessor`, which has ended with a failure.
void inherit_failure(Node& node, const Node& predecessor, FailureLedger& ledger) noexcept;

/// Cuts a node's edges, and returns how many, which the caller must count down. Takes the node's lock.
[[nodiscard]] std::uint32_t cut_edges(Node& node, bool also_within_group,
                                      std::atomic<std::int64_t>& sweep_debt) noexcept;
/// Has `node` wait for `to` in place of `from`, to which it has one edge. Neither may end meanwhile.
void move_edge(Node& node, Node& from, Node& to) noexcept;
/// Whether any edge of a locked node has not been cut.
[[nodiscard]] bool has_successors(const Node& node) noexcept;

/// Links one of the node's `edges` to each of `after` that has not ended, and returns how many are left over. With
/// `needs_count` the node takes over a predecessor's count in `node.group`, or else calls `enter_group` while it still
/// cannot start.
template <class EnterGroup>
[[nodiscard, gnu::always_inline]] inline std::uint32_t link_edges(Node& node, std::uint32_t edges,
                                                                  std::span<const Launch> after, FailureLedger& ledger,
                                                                  bool needs_count, EnterGroup enter_group) noexcept {
  // Once the last edge is linked the node may run and free its edges, so count in locals.
  Edge* edge = edges != 0 ? node.edges().data() : nullptr;
  std::uint32_t unlinked = edges;
  for (const Launch& launch : after) {
    Node* predecessor = Handles::node(launch);
    if (unlinked == 0) break;
    if (predecessor == nullptr) continue;
    jitter();
    if (const NodeLock lock{*predecessor}) {
      --unlinked;
      if (needs_count && predecessor->is_counted && predecessor->group == node.group) {
        predecessor->is_counted = needs_count = false;
      } else if (unlinked == 0 && std::exchange(needs_count, false)) {
        enter_group();
      }
      edge->predecessor.store(predecessor, std::memory_order_release);
      edge->next = predecessor->successors.load(relaxed);
      predecessor->successors.store(edge++, relaxed);
      continue;
    }
    if (predecessor->failure != nullptr) inherit_failure(node, *predecessor, ledger);
  }
  if (needs_count) enter_group();
  return unlinked;
}

}  // namespace weft::detail

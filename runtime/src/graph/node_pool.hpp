#pragma once

// Node memory for the whole process. It is reused and never unmapped, which WeakNode relies on, so it follows the most
// launches that were ever outstanding at once. Handles can outlive their TaskSystem because the pool does.

#include "graph/node.hpp"
#include "graph/node_depot.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail {

/// A node in Phase::free. Its other fields are stale.
[[nodiscard]] Node& allocate_node();
/// In whose cache a node probably is. One that is elsewhere is fetched before it is used again.
enum class Warmth : bool { here, elsewhere };
void free_node(Node& node, Warmth warmth) noexcept;

/// Free nodes set aside, for a call that must make all of its launches or none.
class NodeReserve {
 public:
  NodeReserve() = default;
  NodeReserve(const NodeReserve&) = delete;
  NodeReserve& operator=(const NodeReserve&) = delete;
  ~NodeReserve() { clear(); }

  /// Makes it hold `count` nodes, or throws and leaves it empty.
  void fill(std::size_t count);
  [[nodiscard]] Node& take() noexcept;
  void clear() noexcept;

 private:
  std::vector<Node*> nodes_;
  std::span<Node*> left_;
};

/// Uninitialised room for edges that do not fit in their node. One thread takes it and another frees it, which malloc
/// is slow at, so a few edges borrow a free node, and more go back to a launcher to be freed.
[[nodiscard]] void* allocate_edges(std::size_t count);
void free_edges(std::span<Edge> room) noexcept;

/// An id that no other launch has. Ids rise within a thread; with `in_process_order` they rise across threads too.
[[nodiscard]] std::uint64_t next_node_id(bool in_process_order) noexcept;

/// Calls `visit` under the lock of each node of core `owner` that has not ended. Takes time in proportion to the pool.
template <class Visit>
void for_each_pending_node(std::uint64_t owner, Visit visit) {
  for (Node* node = next_node(nullptr); node != nullptr; node = next_node(node)) {
    const State state = node->state.load(std::memory_order_acquire);
    if (node->owner.load(relaxed) != owner) continue;
    if (const NodeLock lock{WeakNode{node, state.id()}}) visit(*node, lock.phase());
  }
}

/// For tests: the nodes that are not free, and all nodes.
[[nodiscard]] std::size_t nodes_in_use();
[[nodiscard]] std::size_t nodes_in_pool();

}  // namespace weft::detail

#pragma once

// The process's slabs of nodes, and which of them no thread has. Free nodes are bits, and go out in the order of their
// addresses within a slab. A list would hand them out in the order that some earlier graph ended in, and a worker
// that follows a chain through such memory, which the hardware cannot prefetch, takes nearly three times as long.

#include "graph/node.hpp"

#include <span>

namespace weft::detail {

/// Fills `room` with free nodes, to be used from its back. If this throws, it has taken none.
void take_nodes(std::span<Node*> room);
void return_nodes(std::span<Node* const> nodes) noexcept;

/// Walks all nodes, from null back to null. Takes no lock, and slabs that are made meanwhile may be left out.
[[nodiscard]] Node* next_node(Node* node) noexcept;

}  // namespace weft::detail

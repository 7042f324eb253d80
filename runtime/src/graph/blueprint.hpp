#pragma once

// From the arguments of a launch to a node that holds them.

#include "graph/node.hpp"

#include <source_location>
#include <span>
#include <string>

namespace weft::detail {

/// What a new node is made from.
struct Blueprint {
  Kind kind = Kind::tasks;
  std::size_t count = 0;
  Closure closure{};
  const std::string& name;
  Priority priority = Priority::normal;
  std::source_location where{};
  std::span<const Launch> after{};
  std::span<const Region> reads{};
  std::span<const Region> writes{};
  bool held = false;  ///< It also waits for one call of `release_hold`.
  bool has_timeout = false;
  bool is_held_by_flow = false;  ///< Which adopts one more reference, to spare an atomic.
  Offload* offload = nullptr;    ///< A device or message node owns it once `add_launch` has returned.
  Group* inner = nullptr;
  /// Room for an edge per launch in `after`, if the node has none. It says that this and the name outlive the launch.
  Edge* lent_edges = nullptr;
  Node* reserved = nullptr;  ///< A free node to use. With lent edges and a small closure, nothing needs allocating.
};

/// A node that holds the closure, the name and room for `edges`, and is still in Phase::free. If this throws, nothing
/// is left of it.
[[nodiscard]] Node& make_node(std::uint64_t owner, const Blueprint& blueprint, std::size_t edges);

/// Undoes that.
void discard_node(Node& node) noexcept;

/// Moves or copies a closure to the heap, and destroys it there.
[[nodiscard]] void* new_closure(Closure closure);
void delete_closure(const ClosureType& type, void* closure) noexcept;

/// Destroys the closure, if it is still there.
void destroy_closure(Node& node) noexcept;
/// Frees the name and the edges of a node that has ended.
void free_spill(Node& node) noexcept;

}  // namespace weft::detail

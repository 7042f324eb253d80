#pragma once

#include "graph/node.hpp"
#include "lane.hpp"

#include <source_location>
#include <span>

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
  bool held = false;           ///< It also waits for one call of `release_hold`.
  Offload* offload = nullptr;  ///< The node owns it once `add_launch` has returned.
  /// Room for an edge per launch in `after`. It says that this room and the name outlive the launch, so that nothing
  /// needs allocating.
  Edge* lent_edges = nullptr;
};

/// Adds a launch to the graph, or to the lane's recording. If this throws, nothing was added.
[[nodiscard]] Launch add_launch(Lane& lane, const Blueprint& blueprint);

/// A running node for a blocking run. It borrows the closure and the name, and has one reference.
[[nodiscard]] Node& add_blocking_node(Lane& lane, const Blueprint& blueprint);

/// A node that never runs, and only carries `owner` and `number` (as its count).
[[nodiscard]] Launch add_placeholder(std::uint64_t owner, std::size_t number);

/// The node of a handle, which is null for an empty one. Throws if it belongs to another TaskSystem.
[[nodiscard]] Node* own_node(const Core& core, const Launch& launch);

/// Moves or copies a closure to the heap, and destroys it there.
[[nodiscard]] void* new_closure(const Closure& closure);
void delete_closure(const ClosureType& type, void* closure) noexcept;

/// Destroys the closure, if it is still there.
void destroy_closure(Node& node) noexcept;
/// Frees the name and the edges of a node that has ended.
void free_spill(Node& node) noexcept;

}  // namespace weft::detail

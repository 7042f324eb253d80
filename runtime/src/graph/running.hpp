#pragma once

// Claiming ready launches and running their tasks. Everything here but `run_blocking` needs a Busy around it.

#include "graph/bulk.hpp"
#include "graph/node.hpp"
#include "lane.hpp"

#include <cstdint>

namespace weft::detail {

struct Blueprint;

/// What a thread may go on to run when it ends a launch. By default, nothing.
struct Reach {
  const Watcher* watcher = nullptr;      ///< What this wait needs.
  std::uint64_t epoch_limit = no_epoch;  ///< Anything of the epochs up to this one.
  bool yields = false;                   ///< It leaves its work, between units, for work of higher priority.

  /// With a `watcher`, `node` must be locked.
  [[nodiscard]] bool covers(Lane& lane, const Node& node) const noexcept;
  [[nodiscard]] bool covers(Lane& lane, std::uint64_t epoch, Priority priority) const noexcept;
};

/// Work that a thread has a right to: a whole node, or units of a Bulk.
struct Claim {
  Node* node = nullptr;
  Opening opening{};
  bool is_opener = false;  ///< This thread opened the Bulk, and answers for its tallies.

  explicit operator bool() const noexcept { return node != nullptr || opening; }
};

/// Moves a locked node to Phase::running. If that opens a Bulk, the caller calls `share` after the unlock.
[[nodiscard]] Claim claim_node(Lane& lane, NodeLock& lock, Node& node) noexcept;
void share(Lane& lane, Opening opening) noexcept;

/// Runs `claim`, then each successor that comes within `reach`.
void execute(Lane& lane, Claim claim, const Reach& reach) noexcept;

/// Runs the node if it is ready, or joins it if it is being shared.
void help_with(Lane& lane, WeakNode weak, const Reach& reach) noexcept;

/// Runs a blocking launch that has no predecessors left, and rethrows its failure.
void run_blocking(Lane& lane, const Blueprint& blueprint);

/// Marks `failure` as reported and rethrows it.
[[noreturn]] void rethrow(Lane& lane, FailureRef failure);

}  // namespace weft::detail

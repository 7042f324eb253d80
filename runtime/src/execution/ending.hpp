#pragma once

// From one launch's end to its successors' start: counting down, publishing and ending.

#include "execution/lane.hpp"
#include "execution/scope.hpp"

namespace weft::detail {

/// Brings a launch of tasks that waits for nothing from Phase::free to ready. Nobody can be watching it yet, so that
/// takes no lock.
void publish_new(Lane& lane, Node& node, std::uint64_t id) noexcept;

/// Takes `count` off the node's pending edges and holds. At zero the node is published or, if it has nothing to run,
/// ended. Never runs a task.
void count_down(Lane& lane, Node& node, std::uint32_t count) noexcept;
/// The one way in for what ends outside the pool: an event, a GPU launch, a message, a group.
inline void release_hold(Lane& lane, Node& node) noexcept { count_down(lane, node, 1); }

/// Ends a node whose tasks are over, and all that this leaves with nothing to run. With a `scope`, which only a lane
/// that skips queues may give, one successor within it comes back for the caller to run. The others are published.
[[nodiscard]] Node* end_node(Lane& lane, Node& node, const Scope* scope) noexcept;

/// Has a running launch, whose task gave it a hold, run again once that is released: see DeviceQueue.
void put_back(Lane& lane, Node& node) noexcept;

/// Publishes a launch that the thread has claimed, and will not run after all.
void give_up_claim(Lane& lane, Node& node) noexcept;

/// Moves a locked node from ready to running, and says whether it was ready.
[[nodiscard]] bool claim_ready(Core& core, NodeLock& lock, Node& node) noexcept;
/// The same for one that is not locked, and may have ended.
[[nodiscard]] inline bool claim_ready(Core& core, WeakNode ready) noexcept {
  NodeLock lock(ready);
  return claim_ready(core, lock, *ready.node);
}
/// Leaves a ready launch that no queue has memory for to the sweep.
void leave_unqueued(Core& core, WeakNode ready) noexcept;

/// Sets an event, or with `failure` makes it fail. Only the first call counts.
void end_event(Lane& lane, Node& event, const FailureRef& failure) noexcept;

}  // namespace weft::detail

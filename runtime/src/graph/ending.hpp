#pragma once

// From one launch's end to its successors' start: failing, cancelling, ending and counting down.

#include "graph/failure.hpp"
#include "graph/node.hpp"
#include "graph/running.hpp"
#include "lane.hpp"

#include <exception>

namespace weft::detail {

/// Hands a ready launch to the scheduler.
void submit(Lane& lane, const Ready& ready);

/// Takes `count` off the node's pending edges and holds. At zero the node is submitted or, if it has nothing to run,
/// ended. Never runs a task.
void count_down(Lane& lane, Node& node, std::uint32_t count) noexcept;
inline void release_hold(Lane& lane, Node& node) noexcept { count_down(lane, node, 1); }

/// Ends a node whose tasks are over, and all that this leaves with nothing to run. One successor within `reach` comes
/// back claimed, for the caller to run; the others are submitted.
[[nodiscard]] Claim end_node(Lane& lane, Node& node, const Reach& reach) noexcept;

/// Tells the waits that watch a locked node that it has work for them.
void tell_watchers(NodeLock& lock, const Node& node) noexcept;

/// Makes a node that has not ended end as failed, unless it has a failure already.
void fail_node(Node& node, Failure& failure) noexcept;
void fail_node(Node& node, std::exception_ptr error) noexcept;
/// Makes `node` end as skipped because of `predecessor`, which has ended with a failure.
void inherit_failure(Node& node, const Node& predecessor) noexcept;

/// Sets an event, or with `failure` makes it end in `outcome`. Only the first call counts.
void end_event(Lane& lane, Node& event, const FailureRef& failure, Phase outcome) noexcept;

void cancel_node(Lane& lane, Node& node);

}  // namespace weft::detail

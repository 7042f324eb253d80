#pragma once

// Stopping launches and groups. None of this needs memory.

#include "execution/lane.hpp"

namespace weft::detail {

/// What becomes of a launch's wait for its predecessors.
enum class Edges : std::uint8_t { kept, cut_outside_group, cut };

/// Fails a launch that the caller keeps alive with `cause`, and drops its unstarted tasks. For a group, it does so to
/// every member at any depth, and those do not wait for anything outside their own group.
void stop_launch(Lane& lane, Node& node, const FailureRef& cause, Edges edges) noexcept;

/// TaskSystem::cancel.
void cancel_launch(Lane& lane, Node& node) noexcept;
/// Cancels the members of a group that has a failure already.
void cancel_members(Lane& lane, Node& group) noexcept;

/// Whether the task that the thread is in has been asked to stop.
[[nodiscard]] bool sees_stop(Lane& lane) noexcept;
/// Throws what the thread's group was stopped with.
[[noreturn]] void throw_stop(Lane& lane);

}  // namespace weft::detail

#pragma once

// Running the tasks of a loop, which is any launch, `run` or `join`. Everything here needs a busy thread with room for
// a frame.

#include "execution/lane.hpp"
#include "execution/scope.hpp"

namespace weft::detail {

/// Runs the caller's share of a launch that it has claimed. True if that finished it, so that the caller must end it.
[[nodiscard]] bool run_launch(Lane& lane, Node& node, const Scope& scope) noexcept;

/// Runs a chunk that was found. Returns its launch if that finished it.
[[nodiscard]] Node* run_chunk(Lane& lane, const Work& work, const Scope& scope) noexcept;

/// Pushes `root`, the lane's next frame, and runs its loop to the end, with whoever steals from it. This needs room
/// for two frames. The caller pops it.
void run_root(Lane& lane, Frame& root) noexcept;

/// Waits for the chunks that were taken from `root`, which has none left, and helps with them meanwhile.
void join_thieves(Lane& lane, Frame& root) noexcept;

/// Notes the exception that is being handled as a failure of the frame's loop.
void fail_loop(Lane& lane, Frame& frame) noexcept;

/// Pushes a frame for code that runs on behalf of `node`, and that nobody can share.
Frame& push_launch_frame(Lane& lane, Node& node) noexcept;

}  // namespace weft::detail

#pragma once

#include "execution/frame.hpp"
#include "graph/watch.hpp"

#include <weft/ranges.hpp>

namespace weft::detail {

/// The work that a thread may take. By default, none. This is what keeps a wait from being held up by unrelated work.
struct Scope {
  std::uint64_t epoch_limit = no_epoch;  ///< Anything of the epochs up to this one.
  const Watcher* watcher = nullptr;      ///< The launches that this wait needs, and the loops inside their tasks.
  const Frame* root = nullptr;           ///< This loop, and the loops inside its tasks.
  Priority least = Priority::low;        ///< And nothing less urgent than this.
  bool is_preemptible = false;           ///< It turns to more urgent work between two batches.
  bool follows_edges = true;             ///< It goes straight on to a successor of a launch that it ends.
};

/// What a thread has found to do: a launch that was ready, or a chunk of a loop. The chunk's loop and origin are in the
/// thread's next frame.
struct Work {
  WeakNode launch{};
  bool is_claimed = false;  ///< The launch is already the thread's to run.
  Range chunk{};
  bool is_home_slice = false;

  explicit operator bool() const noexcept { return launch.node != nullptr || chunk.size() != 0; }
};

}  // namespace weft::detail

#pragma once

// Sharing threads with oneTBB. Only the program that includes this links it.

#include <oneapi/tbb/task_arena.h>

#include <functional>
#include <utility>

namespace weft {

/// An `Options::executor` that runs weft's tasks on the threads of `arena`, which must outlive the TaskSystem.
[[nodiscard]] inline std::function<void(std::function<void()>)> borrow(tbb::task_arena& arena) {
  return [&arena](std::function<void()> job) { arena.enqueue(std::move(job)); };
}

}  // namespace weft

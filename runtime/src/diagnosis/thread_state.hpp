#pragma once

// What a thread is doing, read from its frames while it runs. It may be a mix of two moments.

#include "graph/epochs.hpp"
#include "platform/thread_load.hpp"

#include <cstdint>
#include <source_location>
#include <string>
#include <vector>

namespace weft::detail {

class Core;
struct Lane;

/// Node ids count from 1. A `run` or `join` has no node, and gets an id with the top bit set.
inline constexpr std::uint64_t no_launch = 0;

struct ThreadState {
  /// The outermost are kept, and the innermost.
  static constexpr std::size_t most_levels = 16;

  /// The first is outside any task, and each nested task has the next.
  struct Level {
    std::uint64_t running = no_launch;
    std::size_t index = 0;
    std::size_t batch_end = 0;          ///< Zero if `index` is exact.
    std::uint64_t awaited = no_launch;  ///< By a wait, a `run` or a `join` made at this level.
  };

  /// What the thread knows of a launch or loop that it works on.
  struct Loop {
    std::uint64_t id;
    bool has_unclaimed_tasks;
    bool runs_alone;
  };

  /// A `run` or `join` that it works on or waits for.
  struct Blocking {
    std::uint64_t id;
    std::uint64_t epoch;
    std::size_t count;
    std::string name;
    std::source_location where;
  };

  const Lane* lane;
  ThreadId id;
  bool is_idle_worker;
  bool watches_device;
  std::uint64_t steps;
  std::uint64_t synced_epoch;
  std::vector<Level> levels{};
  std::vector<Loop> loops{};
  std::vector<Blocking> blocking{};

  /// Changes whenever the thread gets on with its work.
  [[nodiscard]] std::uint64_t progress() const noexcept { return (steps << 24) + levels.back().index; }
  [[nodiscard]] bool is_in_task() const noexcept { return levels.size() > 1; }
  /// In weft's own wait, and not in a task that the wait runs.
  [[nodiscard]] bool is_waiting() const noexcept {
    return levels.back().awaited != no_launch || (!is_in_task() && synced_epoch != no_epoch);
  }
};

/// One for each lane, also those that no thread has now.
[[nodiscard]] std::vector<ThreadState> thread_states(Core& core);

}  // namespace weft::detail

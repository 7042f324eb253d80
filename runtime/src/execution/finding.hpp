#pragma once

// Where an idle thread looks for work, and in which order.

#include "execution/core.hpp"
#include "execution/scope.hpp"

namespace weft::detail {

/// Takes the most urgent work within `scope`, from the scheduler's queues or from other threads' loops. It may pass
/// over work that it is too early to steal. There must be room for a frame.
[[nodiscard]] Work find_work(Lane& lane, const Scope& scope) noexcept;
/// Whether there is such work, however young. Sequentially consistent: this is the last look before a sleep.
[[nodiscard]] bool has_work(Lane& lane, const Scope& scope) noexcept;

/// Whether there is work that is more urgent than `priority`.
[[nodiscard]] bool has_work_above(Lane& lane, Priority priority) noexcept;
/// The same, at no cost to a program that uses no priorities.
[[nodiscard]] inline bool is_outranked(Lane& lane, Priority priority) noexcept {
  return lane.core.uses_priorities() && has_work_above(lane, priority);
}

/// The last look of parking_lot.hpp, for a thread that has stopped searching, or on behalf of a sleeper that has just
/// been counted and has no thread. If there is work, it wakes threads until `searchers` search, or as many as may.
void take_last_look(Lane& lane, std::size_t searchers = 1) noexcept;

}  // namespace weft::detail

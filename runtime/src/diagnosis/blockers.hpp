#pragma once

// Finds in a Snapshot what holds up the work that matters.

#include "diagnosis/snapshot.hpp"

#include <compare>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

/// One call of `wait`, `run` or `sync` that has not returned.
struct OpenWait {
  std::size_t thread = 0;  ///< Its place among the ThreadStates.
  std::uint64_t awaited = no_launch;
  std::uint64_t synced_epoch = no_epoch;

  auto operator<=>(const OpenWait&) const = default;
};

/// For each launch, whether one of `waits` needs it. With no waits, every launch is needed.
[[nodiscard]] std::vector<bool> needed_launches(const Snapshot& snapshot, std::span<const OpenWait> waits);

/// A launch that is not waiting for another.
struct Blocker {
  Place place;
  std::vector<Place> behind{};  ///< All that needs it, nearest first.
  /// From it to a launch that a thread waits for outside any task, else to the farthest behind it.
  std::vector<Place> path{};
};

struct Blockers {
  /// Unset events, running tasks and GPU work: those that hold up the most, in that order.
  std::vector<Blocker> roots;
  std::size_t root_count = 0;
  /// Launches with tasks that only lack a thread: the first of them, and their number.
  std::optional<Blocker> unserved;
  std::size_t unserved_count = 0;
  /// With neither, launches that need each other: a group, a member, and what leads from there back to the group.
  std::vector<Place> cycle;
  /// There are events with a timeout, and no other root holds anything up.
  bool is_idle = false;
};

[[nodiscard]] Blockers find_blockers(const Snapshot& snapshot, const std::vector<bool>& needed);

}  // namespace weft::detail

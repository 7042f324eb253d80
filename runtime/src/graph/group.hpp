#pragma once

// A group is all that something has started. A launch made by a task joins that task's group, and one made by a `build`
// the group that is being built. Any other joins the open epoch, which is a group with no handle: see epochs.hpp.
//
// A group counts its unfinished launches. Once it is closed only its own code can add to it, and that code keeps the
// count above zero, so it drains exactly once. Its node then ends, as a member of the group around it.
//
// A group with a handle also lists its members, for those who wait for it or cancel it. It does so under its node's
// lock, once the member is in the graph. So either a canceller finds the member, or the launcher finds the group
// stopped.

#include "graph/failure.hpp"
#include "graph/node.hpp"
#include "platform/processor.hpp"
#include "platform/racy.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace weft::detail {

class FailureLedger;

inline constexpr std::uint64_t no_epoch = 0;
inline constexpr std::uint64_t every_epoch = std::numeric_limits<std::uint64_t>::max();

/// The launches of a group that may not have ended. Those that have are dropped when the list is full.
class Members {
 public:
  struct Member {
    WeakNode node;
    std::uint64_t place;  ///< Rises with each that was ever listed, and is odd for an event.

    /// It is cancelled with the group, but not waited for.
    [[nodiscard]] bool is_event() const noexcept { return place % 2 != 0; }
  };

  /// `unfinished` is the group's count, which says whether dropping is worth a try.
  void add(WeakNode node, bool is_event, const std::atomic<std::uint64_t>& unfinished);
  [[nodiscard]] std::span<const Member> from(std::uint64_t place) const noexcept {
    return {std::ranges::partition_point(list_, [&](const Member& one) { return one.place < place; }), list_.end()};
  }
  [[nodiscard]] std::uint64_t next_place() const noexcept { return next_place_; }
  void clear() noexcept;

 private:
  void make_room(std::uint64_t unfinished);

  std::vector<Member> list_;
  std::uint64_t next_place_ = 0;
};

/// Failures that began outside a group, and have skipped a member or been shown to code inside it.
struct ForeignFailures {
  static constexpr std::uint64_t handled = UINT64_MAX;

  struct Entry {
    FailureRef failure;
    std::uint64_t arrival;  ///< Or `handled`.
  };

  std::unordered_map<const Failure*, Entry> entries;
  std::uint64_t arrivals = 0;
  std::size_t prune_at = 0;
};

/// Its memory is reused and lasts as long as the TaskSystem, so a stale pointer may read what is Racy.
struct Group {
  static constexpr std::uint64_t closed = std::uint64_t{1} << 63;

  /// Says whether that has drained it.
  [[nodiscard]] bool leave(std::uint64_t launches) noexcept {
    return count.fetch_sub(launches, std::memory_order_acq_rel) == (closed | launches);
  }

  alignas(line_pair) std::atomic<std::uint64_t> count{closed};  ///< With the `closed` bit.
  Group* next = nullptr;  ///< Among the epochs, or among those that a canceller has yet to visit.

  // Read by all, and written seldom.
  alignas(line_pair) Racy<std::uint64_t> epoch{no_epoch};  ///< Fixed while anything is counted.
  Racy<bool> is_awaited{false};                            ///< The `closed` bit again.
  std::atomic<bool> is_stopped{false};
  Priority priority = Priority::normal;  ///< Of the members that name no other.
  bool is_timed = false;                 ///< It or a group around it has a timeout.
  std::size_t depth = 0;
  Node* node = nullptr;  ///< Null for an epoch, like the next.
  Group* outer = nullptr;
  Launch start;           ///< A member that stands for the group's predecessors.
  FailureRef stop_cause;  ///< What its members are cancelled with. Fixed before `is_stopped` is set.

  // Under the node's lock. Beside the count, each thread that fetched that would take this line from the builder.
  alignas(cache_line) Members members;
  Failure* own_failures = nullptr;  ///< That began in it, newest first. It has a reference to each.
  std::size_t own_failure_count = 0;
  std::size_t prune_at = 0;
  std::unique_ptr<ForeignFailures> foreign_failures;
};

/// Calls `visit(WeakNode)` for each launch that a locked node may still wait for: its predecessors, or its members.
template <class Visit>
void for_each_prerequisite(const Node& node, Visit visit) {
  if (node.kind != Kind::group) return for_each_predecessor(node, visit);
  if (node.inner == nullptr) return;
  for (const Members::Member& member : node.inner->members.from(0)) {
    if (!member.is_event() && is_pending(member.node)) visit(member.node);
  }
}

/// The node of the group that a pending node is in. Null for an epoch's launch, and for an event.
[[nodiscard]] inline Node* group_node_of(const Node& node) noexcept {
  return node.group != nullptr ? node.group->node : nullptr;
}

/// Whether `group` is that of the node `outer`, or lies inside it.
[[nodiscard]] bool is_within(const Group& group, Node& outer) noexcept;

/// Tells the group of a locked node about the failure that the node is ending with. Returns failures that the group has
/// no more use for, which the caller must give to `release_all` once it holds no lock.
[[nodiscard]] Failure* tell_group_of_failure(Node& node) noexcept;
void release_all(Failure* failures) noexcept;

/// Notes that code inside `group` has been shown `failure`.
void note_handled(Group& group, Failure& failure) noexcept;

/// Gives the node of a drained group the first failure that no wait has reported, logs the others, and clears the rest.
void conclude(Group& group, FailureLedger& ledger) noexcept;

}  // namespace weft::detail

#pragma once

#include "graph/group.hpp"

#include <cstdint>
#include <utility>

namespace weft::detail {

struct Lane;

/// Retires an epoch that has drained, or ends such a group's node. Never runs a task.
void end_drained(Lane& lane, Group& group) noexcept;

/// One thread's share of one group's count, so that a run of launches and ends touches the shared word once. Holding it
/// delays the group's end, so the thread settles before it idles or starts on other work. It may keep its share while
/// it works in a group directly inside, which delays that end anyway.
class Credit {
 public:
  /// A share grows by this many at a time.
  static constexpr std::uint64_t batch = 64;

  explicit Credit(Lane& lane) noexcept : lane_(lane) {}

  void switch_to(Group* group) noexcept {
    if (!is_in(group)) [[unlikely]] {
      change_to(group);
    }
  }
  /// For a new group, whose count began with a batch to spare.
  void switch_to_new(Group& group) noexcept {
    settle();
    own_ = {&group, batch};
    outer_ = {group.outer};
  }
  void settle() noexcept { switch_to(nullptr); }
  [[nodiscard]] bool delays_a_wait() const noexcept { return own_.group != nullptr && own_.group->is_awaited; }

  /// Counts one launch in the group of a task that this thread is running.
  void enter(Group& group) noexcept {
    if (!is_in(&group)) {
      group.count.fetch_add(1, relaxed);
      return;
    }
    if (own_.balance == 0) group.count.fetch_add(own_.balance = batch, relaxed);
    --own_.balance;
  }

  /// Says whether that has drained the group.
  [[nodiscard]] bool leave(Group& group) noexcept {
    if (!is_in(&group)) return group.leave(1);
    const std::uint64_t balance = ++own_.balance;
    // Whoever has the whole count can go straight on to the group's successors.
    if (group.node == nullptr || group.count.load(relaxed) != (Group::closed | balance)) return false;
    own_ = std::exchange(outer_, {});
    // Ending it writes all of both, and they are mostly in their builder's cache.
    prefetch_for_write(&group, sizeof(Group));
    prefetch_for_write(group.node, sizeof(Node));
    return group.leave(balance);
  }

  /// `leave` and `settle`, in one step if the thread has no other share.
  [[nodiscard]] bool leave_and_settle(Group& group) noexcept {
    const std::uint64_t balance = own_.group == &group ? std::exchange(own_, {}).balance : 0;
    settle();
    return group.leave(balance + 1);
  }

 private:
  struct Share {
    Group* group = nullptr;
    std::uint64_t balance = 0;
  };

  // An empty share does not keep its group, whose memory may since have been reused inside another.
  [[nodiscard]] bool is_in(const Group* group) const noexcept {
    return group == own_.group && (outer_.balance == 0 || (group != nullptr && group->outer == outer_.group));
  }

  // Both shares are taken out first, since ending a group comes back to `leave`.
  [[gnu::noinline]] void change_to(Group* group) noexcept {
    Share kept{group != nullptr ? group->outer : nullptr};
    for (const Share share : {std::exchange(own_, {}), std::exchange(outer_, {})}) {
      if (share.group == kept.group) {
        kept.balance += share.balance;
      } else if (share.balance != 0 && share.group->leave(share.balance)) {
        end_drained(lane_, *share.group);
      }
    }
    own_ = {group};
    outer_ = kept;
  }

  Lane& lane_;
  Share own_;
  Share outer_;  ///< Empty, or of the group that was around that.
};

}  // namespace weft::detail

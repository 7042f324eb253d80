#pragma once

#include "graph/group.hpp"

#include <cstdint>
#include <utility>

namespace weft::detail {

struct Lane;

/// Retires an epoch that has drained, or ends such a group's node. Never runs a task.
void end_drained(Lane& lane, Group& group) noexcept;

/// One thread's share of one group's count, so that a run of launches and ends touches the shared word once. Holding it
/// delays the group's end, so the thread settles before it idles or starts on another group's work.
class Credit {
 public:
  explicit Credit(Lane& lane) noexcept : lane_(lane) {}

  void switch_to(Group* group) noexcept {
    if (group == group_) [[likely]] {
      return;
    }
    Group* earlier = std::exchange(group_, nullptr);
    if (balance_ != 0 && earlier->leave(std::exchange(balance_, 0))) end_drained(lane_, *earlier);
    group_ = group;
  }
  void settle() noexcept { switch_to(nullptr); }
  [[nodiscard]] bool delays_a_wait() const noexcept { return group_ != nullptr && group_->is_awaited; }

  /// Counts one launch in the group of a task that this thread is running.
  void enter(Group& group) noexcept {
    constexpr std::uint64_t batch = 64;
    if (&group != group_) {
      group.count.fetch_add(1, relaxed);
      return;
    }
    if (balance_ == 0) group.count.fetch_add(balance_ = batch, relaxed);
    --balance_;
  }

  /// Says whether that has drained the group.
  [[nodiscard]] bool leave(Group& group) noexcept {
    if (&group != group_) return group.leave(1);
    ++balance_;
    // Whoever has the whole count can go straight on to the group's successors.
    if (group.node == nullptr || group.count.load(relaxed) != (Group::closed | balance_)) return false;
    group_ = nullptr;
    return group.leave(std::exchange(balance_, 0));
  }

 private:
  Lane& lane_;
  Group* group_ = nullptr;
  std::uint64_t balance_ = 0;
};

}  // namespace weft::detail

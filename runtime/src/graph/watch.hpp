#pragma once

// How a wait learns of the launches that it needs. It links a Watch to each, under the node's lock: either the node is
// ready then, and the wait notes that itself, or whoever makes it so later finds the Watch and tells the wait. A group
// tells its watchers of new members in the same way. All watched nodes end before the wait's target does, so no other
// thread is left with a pointer to a wait that returns. The wait unlinks its watches where that may not hold: after an
// edge was cut, and for an enqueue node, which a Train takes out from behind its cars.

#include "graph/node.hpp"
#include "platform/step_count.hpp"

namespace weft::detail {

/// The part of a wait that other threads reach. They do so under the lock of a node that it watches.
struct Watcher {
  Latch& latch;
  Node& target;
  std::atomic<Watch*> inbox{nullptr};  ///< Watched nodes that have become ready. Anyone pushes; the waiter takes all.
  WeakNode unwatched{};  ///< The waiter's alone: a running launch that it needs, but had no memory to watch.
};

/// Says that a wait needs a node. It stays linked until the node ends.
struct Watch {
  Watcher* watcher = nullptr;
  WeakNode node;
  Watch* next = nullptr;  ///< In the node's list.
  Watch* next_in_inbox = nullptr;
  std::atomic<bool> is_noted{false};  ///< The node is in the inbox, or among the wait's candidates.
  Priority priority = Priority::normal;
  /// The wait watches the node's predecessors too. The other kind, which only a target has, is last in the list.
  bool is_deep = true;
  bool is_of_group = false;
  std::uint64_t next_member = 0;  ///< The place of the first that the wait has not seen.
};

/// The node is locked, in all of these.
inline void link_watch(Node& node, Watch& watch) noexcept {
  Watch* before = nullptr;
  watch.next = node.watches;
  while (!watch.is_deep && watch.next != nullptr && watch.next->is_deep) {
    before = std::exchange(watch.next, watch.next->next);
  }
  if (before != nullptr) {
    before->next = &watch;
  } else {
    node.watches = &watch;
  }
}

inline void unlink_watch(Node& node, const Watch& watch) noexcept {
  Watch* before = node.watches;
  if (before == &watch) {
    node.watches = watch.next;
    return;
  }
  while (before->next != &watch) before = before->next;
  before->next = watch.next;
}

[[nodiscard]] inline Watch* deep_watch_of(const Node& node, const Watcher& watcher) noexcept {
  for (Watch* watch = node.watches; watch != nullptr && watch->is_deep; watch = watch->next) {
    count_step();
    if (watch->watcher == &watcher) return watch;
  }
  return nullptr;
}

[[nodiscard]] inline bool is_needed_by(const Node& node, const Watcher& watcher) noexcept {
  return deep_watch_of(node, watcher) != nullptr || &node == &watcher.target;
}

/// Tells the waits that need the node that it is ready, or has a new member.
inline void tell_ready(NodeLock& lock, const Node& node) noexcept {
  for (Watch* watch = node.watches; watch != nullptr; watch = watch->next) {
    count_step();
    Watcher& watcher = *watch->watcher;
    if (watch->is_deep && !watch->is_noted.exchange(true, std::memory_order_acq_rel)) {
      watch->next_in_inbox = watcher.inbox.load(relaxed);
      while (!watcher.inbox.compare_exchange_weak(watch->next_in_inbox, watch)) {
      }
    }
    lock.notify(watcher.latch);
  }
}

/// Wakes the waits that need the node, or with `only_for_it` those whose target it is.
inline void wake_watchers(NodeLock& lock, const Node& node, bool only_for_it) noexcept {
  for (const Watch* watch = node.watches; watch != nullptr; watch = watch->next) {
    count_step();
    if (!only_for_it || !watch->is_deep) lock.notify(watch->watcher->latch);
  }
}

}  // namespace weft::detail

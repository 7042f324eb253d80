#include "execution/ending.hpp"

#include "execution/core.hpp"
#include "execution/finding.hpp"
#include "graph/blueprint.hpp"
#include "graph/edges.hpp"
#include "graph/turnstile.hpp"
#include "platform/jitter.hpp"

#include <optional>

namespace weft::detail {
namespace {

/// The one way in which a ready launch is offered to all. The node is locked until `lock` is reset.
[[gnu::noinline]] void publish(Lane& lane, std::optional<NodeLock>& lock, Node& node) noexcept {
  const Ready ready{node.weak(), node.group->epoch, node.priority, lane.draw_lot()};
  lock->set_phase(Phase::ready);
  tell_ready(*lock, node);
  lock.reset();
  jitter();
  try {
    lane.core.scheduler->push(lane, ready);
  } catch (const std::bad_alloc&) {
    leave_unqueued(lane.core, ready.node);
  }
  jitter();
  lane.core.lot.announce(ready.epoch, 1);
}

/// Returns the node that is to end now, if the group has one.
[[gnu::noinline]] Node* close_drained(TaskGraph& graph, Group& group) noexcept {
  Node* node = group.node;
  if (node == nullptr) {
    graph.epochs.retire(group);
  } else {
    conclude(group, graph.failures);
    graph.groups.give_back(group);
  }
  return node;
}

/// Otherwise the queues decide the order in which launches start.
bool may_skip_queues(const Lane& lane) noexcept {
  return lane.shuffle == nullptr && !lane.core.scheduler->traits.keeps_order;
}

Turnstile* turnstile_of(const Node& node) noexcept {
  return node.kind == Kind::enqueue && node.offload != nullptr ? node.offload->turnstile : nullptr;
}

/// Ends nodes and counts their successors down, in a loop, so that a chain of any length needs no stack.
class Cascade {
 public:
  /// With no `scope`, it keeps no successor.
  Cascade(Lane& lane, const Scope* scope) noexcept : lane_(lane), scope_(scope) {}

  /// Takes a node whose count has reached zero. False if it has nothing to run, and is the caller's to end.
  [[nodiscard]] bool make_ready(Node& node) noexcept {
    if (next_ != nullptr && node.priority < next_->priority) give_up_claim(lane_, *std::exchange(next_, nullptr));
    // A failure that arrives after this look stops the tasks as it would running ones.
    const bool has_tasks = node.kind == Kind::tasks && node.count != 0 && !node.stop.load(relaxed);
    if (scope_ != nullptr && has_tasks) [[likely]] {
      if (next_ == nullptr && node.group->epoch <= scope_->epoch_limit && may_keep(node)) {
        next_ = &node;
        return true;
      }
      if (next_ != nullptr && hand_over(node)) return true;
    } else if (has_tasks && lane_.is_service && may_skip_queues(lane_) && hand_over(node)) {
      return true;
    }
    if (Turnstile* turnstile = turnstile_of(node); turnstile != nullptr && !turnstile->admit(node)) {
      return true;
    }
    if (node.kind == Kind::message && node.transfer().start(node)) return true;
    std::optional<NodeLock> lock(std::in_place, node);
    if ((node.count == 0 || node.failure != nullptr) && !node.has_destructor()) return false;
    keep_or_publish(lock, node);
    return true;
  }

  /// Starts the launch that is next in line behind `node`.
  [[gnu::noinline]] void pass_turn(const Node& node) noexcept {
    Turnstile* turnstile = turnstile_of(node);
    Node* next = turnstile != nullptr ? turnstile->leave(node) : nullptr;
    if (next == nullptr) return;
    std::optional<NodeLock> lock(std::in_place, *next);
    keep_or_publish(lock, *next);
  }

  [[nodiscard]] Node* end(Node& first) noexcept {
    for (Node* node = &first; node != nullptr;) {
      node = end_one(*node);
      if (node == nullptr && to_end_ != nullptr) node = std::exchange(to_end_, to_end_->next)->successor;
    }
    return next_;
  }

 private:
  void keep_or_publish(std::optional<NodeLock>& lock, Node& node) noexcept {
    if (scope_ != nullptr && next_ == nullptr && is_in_scope(node) && may_keep(node)) {
      lock->set_phase(Phase::running);
      next_ = &node;
    } else {
      publish(lane_, lock, node);
    }
  }

  /// Puts a launch into the mailbox of a spinning thread, if there is one. That costs a cache miss, which cheap tasks
  /// save by travelling in batches.
  [[nodiscard, gnu::noinline]] bool hand_over(Node& node) noexcept {
    if (receiver_ == nullptr || node.priority == Priority::low || lane_.task_cost.is_cheap()) return false;
    const std::uint64_t epoch = node.group->epoch;
    jitter();
    receiver_ = receiver_->find_lane(
        [&](Lane& other) { return other.mailbox.deliver(node, epoch) ? other.next.load() : nullptr; });
    return receiver_ != nullptr;
  }

  /// The node is locked.
  [[nodiscard]] bool is_in_scope(const Node& node) const noexcept {
    return node.group->epoch <= scope_->epoch_limit ||
           (scope_->watcher != nullptr && !scope_->watcher->target.stop.load(relaxed) &&
            is_needed_by(node, *scope_->watcher));
  }
  [[nodiscard]] bool may_keep(const Node& node) const noexcept {
    return node.priority <= scope_->least && !(scope_->is_preemptible && is_outranked(lane_, node.priority));
  }

  /// Returns the node of its group if that has drained.
  [[nodiscard]] Node* end_one(Node& node) noexcept {
    destroy_closure(node);
    lane_.tell(&Observer::ending, node);
    jitter();
    Edge* edges = nullptr;
    Failure* forgotten = nullptr;
    {
      NodeLock lock(node);
      if (node.failure != nullptr && node.kind != Kind::enqueue && node.kind != Kind::join) [[unlikely]] {
        forgotten = tell_group_of_failure(node);
      }
      if (node.failure != nullptr) [[unlikely]] {
        node.failure->references.fetch_add(Failure::being_ended, relaxed);
      }
      lane_.journal.note_end(Journal::Subject::of(node), lane_.core.watchdog.looks.load(relaxed));
      edges = seal(lock, node);
    }
    lane_.frames.note_step();
    // An enqueue node leaves its failure to its device node.
    if (node.failure != nullptr && node.kind != Kind::enqueue) {
      release_all(forgotten);
      lane_.core.graph.failures.record(*node.failure,
                                       node.group != nullptr ? node.group->epoch.get() : Failure::uncovered);
    }
    jitter();
    if (node.kind == Kind::enqueue) pass_turn(node);
    for (Edge* next = count_successors_down(node, edges); next != nullptr;) {
      Edge& edge = *std::exchange(next, next->next);
      if (!make_ready(*edge.successor)) edge.next = std::exchange(to_end_, &edge);
    }
    Group* group = node.is_counted ? node.group.get() : nullptr;
    free_spill(node);
    Failure* failure = node.failure;
    release(node);
    if (failure != nullptr) [[unlikely]] {
      release(*failure, Failure::being_ended);
    }
    return group != nullptr && lane_.credit.leave(*group) ? close_drained(lane_.core.graph, *group) : nullptr;
  }

  /// Takes the edges newest first, and returns those that were their successor's last, in launch order.
  [[nodiscard]] Edge* count_successors_down(const Node& node, Edge* newest) noexcept {
    Edge* last_edges = nullptr;
    while (newest != nullptr) {
      // The edge is the successor's, which may be gone as soon as someone else counts it down to zero.
      Edge& edge = *std::exchange(newest, newest->next);
      Node& successor = *edge.successor;
      // Both are in other caches, and a read would fetch them only to share.
      if (newest != nullptr) prefetch_for_write(newest);
      prefetch_for_write(&successor);
      if (edge.predecessor.load(relaxed) == nullptr) [[unlikely]] {
        release(successor);  // The edge was cut.
        continue;
      }
      edge.predecessor.store(nullptr, std::memory_order_release);
      if (node.failure != nullptr) [[unlikely]] {
        pass_failure(node, successor);
      }
      if (reaches_zero(successor, 1)) edge.next = std::exchange(last_edges, &edge);
    }
    return last_edges;
  }

  void pass_failure(const Node& node, Node& successor) noexcept {
    inherit_failure(successor, node, lane_.core.graph.failures);
    // A sync covers an event through its dependents, even those that end with another failure.
    if (node.group == nullptr && successor.group != nullptr) {
      lane_.core.graph.failures.record(*node.failure, successor.group->epoch);
    }
  }

  Lane& lane_;
  const Scope* scope_;
  Node* next_ = nullptr;
  Lane* receiver_ = &lane_;  ///< Where the search for the next begins. Null once it has failed.
  Edge* to_end_ = nullptr;   ///< Each of these edges was the last that its successor waited for.
};

}  // namespace

[[gnu::noinline]] void count_down(Lane& lane, Node& node, std::uint32_t count) noexcept {
  if (!reaches_zero(node, count)) return;
  Cascade cascade(lane, nullptr);
  if (!cascade.make_ready(node)) static_cast<void>(cascade.end(node));
}

[[gnu::noinline]] void end_drained(Lane& lane, Group& group) noexcept {
  if (Node* node = close_drained(lane.core.graph, group)) release_hold(lane, *node);
}

[[gnu::flatten]] Node* end_node(Lane& lane, Node& node, const Scope& scope) noexcept {
  return Cascade(lane, scope.follows_edges && may_skip_queues(lane) ? &scope : nullptr).end(node);
}

void put_back(Lane& lane, Node& node) noexcept {
  Cascade(lane, nullptr).pass_turn(node);
  NodeLock(node).set_phase(Phase::waiting);
  release_hold(lane, node);
}

void give_up_claim(Lane& lane, Node& node) noexcept {
  std::optional<NodeLock> lock(std::in_place, node);
  publish(lane, lock, node);
}

bool claim_ready(Core& core, NodeLock& lock, Node& node) noexcept {
  if (!lock || lock.phase() != Phase::ready) return false;
  lock.set_phase(Phase::running);
  if (node.is_unqueued) [[unlikely]] {
    node.is_unqueued = false;
    --core.unqueued;
  }
  return true;
}

void leave_unqueued(Core& core, WeakNode ready) noexcept {
  const NodeLock lock(ready);
  if (!lock || lock.phase() != Phase::ready || ready.node->is_unqueued) return;
  ready.node->is_unqueued = true;
  ++core.unqueued;
}

void end_event(Lane& lane, Node& event, const FailureRef& failure) noexcept {
  {
    const NodeLock lock(event);
    if (!lock || !event.is_unset) return;
    event.is_unset = false;
    if (failure) set_failure(event, *failure, Phase::failed);
  }
  lane.tell(&Observer::event_set, event);
  release_hold(lane, event);
  --lane.core.graph.unset_events;
}

}  // namespace weft::detail

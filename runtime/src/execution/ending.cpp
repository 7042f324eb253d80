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

/// The one way in which a ready launch is offered to all.
[[gnu::always_inline]] inline void offer(Lane& lane, const Ready& ready) noexcept {
  jitter();
  try {
    lane.core.scheduler->push(lane, ready);
  } catch (const std::bad_alloc&) {
    leave_unqueued(lane.core, ready.node);
  }
  jitter();
  lane.core.lot.announce(ready.epoch, 1);
}

/// The node is locked until `lock` is reset.
[[gnu::noinline]] void publish(Lane& lane, std::optional<NodeLock>& lock, Node& node) noexcept {
  const Ready ready{node.weak(), node.group->epoch, node.priority, lane.draw_lot()};
  lock->set_phase(Phase::ready);
  tell_ready(*lock, node);
  lock.reset();
  offer(lane, ready);
}

/// Returns the node that is to end now, if the group has one.
[[gnu::noinline]] Node* close_drained(Lane& lane, Group& group) noexcept {
  TaskGraph& graph = lane.core.graph;
  Node* node = group.node;
  if (node == nullptr) {
    graph.epochs.retire(group);
  } else {
    conclude(group, graph.failures);
    lane.groups.give_back(group);
  }
  return node;
}

Turnstile* turnstile_of(const Node& node) noexcept {
  return node.kind == Kind::enqueue && node.offload != nullptr ? node.offload->turnstile : nullptr;
}

bool may_keep(Lane& lane, const Node& node, const Scope& scope) noexcept {
  return node.priority <= scope.least && !(scope.is_preemptible && is_outranked(lane, node.priority));
}

/// The node is locked.
bool is_in_scope(const Node& node, const Scope& scope) noexcept {
  return node.group->epoch <= scope.epoch_limit ||
         (scope.watcher != nullptr && !scope.watcher->target.stop.load(relaxed) && is_needed_by(node, *scope.watcher));
}

/// What has become of a node whose count reached zero.
enum class Fate : std::uint8_t { kept, passed_on, has_nothing_to_run };

Fate keep_or_publish(Lane& lane, std::optional<NodeLock>& lock, Node& node, const Scope* scope) noexcept {
  if (scope != nullptr && is_in_scope(node, *scope) && may_keep(lane, node, *scope)) {
    lock->set_phase(Phase::running);
    return Fate::kept;
  }
  publish(lane, lock, node);
  return Fate::passed_on;
}

/// Takes any node whose count has reached zero. With no `scope`, it is not kept.
[[gnu::noinline]] Fate make_ready(Lane& lane, Node& node, const Scope* scope) noexcept {
  if (Turnstile* turnstile = turnstile_of(node); turnstile != nullptr && !turnstile->admit(node)) {
    return Fate::passed_on;
  }
  if (node.kind == Kind::message && node.transfer().start(node)) return Fate::passed_on;
  std::optional<NodeLock> lock(std::in_place, node);
  const bool was_car = node.kind == Kind::enqueue && node.offload != nullptr && node.offload->is_past_stopping;
  if ((node.count == 0 || node.failure != nullptr || was_car) && !node.has_destructor())
    return Fate::has_nothing_to_run;
  return keep_or_publish(lane, lock, node, scope);
}

/// Starts the launches that are next in line behind `node`, and returns the first if it is kept.
[[gnu::noinline]] Node* pass_turn(Lane& lane, const Node& node, const Scope* scope) noexcept {
  Turnstile* turnstile = turnstile_of(node);
  Node* next = turnstile != nullptr ? turnstile->leave(node) : nullptr;
  if (next == nullptr) return nullptr;
  while (Node* other = turnstile->call_next()) give_up_claim(lane, *other);
  std::optional<NodeLock> lock(std::in_place, *next);
  return keep_or_publish(lane, lock, *next, scope) == Fate::kept ? next : nullptr;
}

/// Puts a launch into the mailbox of a spinning thread, from `first` on, and returns the lane after that one.
[[gnu::noinline]] Lane* deliver(Lane& first, Node& node) noexcept {
  const std::uint64_t epoch = node.group->epoch;
  jitter();
  return first.find_lane([&](Lane& other) { return other.mailbox.deliver(node, epoch) ? other.next.load() : nullptr; });
}

/// For a locked node that is about to end with a failure. Returns those that its group has forgotten.
[[gnu::cold, gnu::noinline]] Failure* begin_failed_end(Node& node) noexcept {
  Failure* forgotten = node.kind != Kind::enqueue && node.kind != Kind::join ? tell_group_of_failure(node) : nullptr;
  node.failure->references.fetch_add(Failure::being_ended, relaxed);
  return forgotten;
}

[[gnu::cold, gnu::noinline]] void record_failure(FailureLedger& ledger, const Node& node, Failure* forgotten) noexcept {
  if (node.kind == Kind::enqueue) return;  // It leaves that to its device node.
  release_all(forgotten);
  ledger.record(*node.failure, node.group != nullptr ? node.group->epoch.get() : Failure::uncovered);
}

[[gnu::cold, gnu::noinline]] void pass_failure(FailureLedger& ledger, const Node& node, Node& successor) noexcept {
  inherit_failure(successor, node, ledger);
  // A sync covers an event through its dependents, even those that end with another failure.
  if (node.group == nullptr && successor.group != nullptr) ledger.record(*node.failure, successor.group->epoch);
}

/// Ends nodes and counts their successors down, in a loop, so that a chain of any length needs no stack. What is out of
/// line takes no Cascade, so that this stays in registers.
class Cascade {
 public:
  /// With no `scope`, it keeps no successor.
  Cascade(Lane& lane, const Scope* scope) noexcept : lane_(lane), scope_(scope) {}

  /// Takes a node whose count has reached zero. False if it has nothing to run, and is the caller's to end.
  [[nodiscard]] bool start(Node& node) noexcept {
    if (next_ != nullptr && node.priority < next_->priority) give_up_claim(lane_, *std::exchange(next_, nullptr));
    // A failure that arrives after this look stops the tasks as it would running ones.
    if (node.kind == Kind::tasks && node.count != 0 && !node.stop.load(relaxed)) [[likely]] {
      const Scope* scope = scope_to_keep();
      if (scope != nullptr && node.group->epoch <= scope->epoch_limit && may_keep(lane_, node, *scope)) [[likely]] {
        next_ = &node;
        return true;
      }
      const bool has_kept_one = next_ != nullptr;
      if ((has_kept_one || (lane_.is_service && lane_.skips_queues)) && hand_over(node)) return true;
    }
    const Fate fate = make_ready(lane_, node, scope_to_keep());
    if (fate == Fate::kept) next_ = &node;
    return fate != Fate::has_nothing_to_run;
  }

  [[nodiscard]] Node* end(Node& first) noexcept {
    for (Node* node = &first; node != nullptr;) {
      node = end_one(*node);
      if (node == nullptr && to_end_ != nullptr) [[unlikely]] {
        node = std::exchange(to_end_, to_end_->next)->successor;
      }
    }
    return next_;
  }

 private:
  /// Null once a successor has been kept.
  [[nodiscard]] const Scope* scope_to_keep() const noexcept { return next_ == nullptr ? scope_ : nullptr; }

  /// A delivery costs a cache miss, which cheap tasks save by travelling in batches.
  [[nodiscard]] bool hand_over(Node& node) noexcept {
    if (receiver_ == nullptr || node.priority == Priority::low || lane_.task_cost.is_cheap()) return false;
    receiver_ = deliver(*receiver_, node);
    return receiver_ != nullptr;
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
      if (node.failure != nullptr) forgotten = begin_failed_end(node);
      lane_.journal.note_end(Journal::Subject::of(node), lane_.core.watchdog.looks.load(relaxed));
      edges = seal(lock, node);
    }
    lane_.frames.note_step();
    if (node.failure != nullptr) record_failure(lane_.core.graph.failures, node, forgotten);
    jitter();
    if (node.kind == Kind::enqueue) [[unlikely]] {
      if (Node* kept = pass_turn(lane_, node, scope_to_keep())) next_ = kept;
    }
    for (Edge* next = count_successors_down(node, edges); next != nullptr;) {
      Edge& edge = *std::exchange(next, next->next);
      if (!start(*edge.successor)) edge.next = std::exchange(to_end_, &edge);
    }
    Group* group = node.is_counted ? node.group.get() : nullptr;
    Failure* failure = node.failure;
    release_ended(node);
    if (failure != nullptr) [[unlikely]] {
      release(*failure, Failure::being_ended);
    }
    return group != nullptr && lane_.credit.leave(*group) ? close_drained(lane_, *group) : nullptr;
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
      if (node.failure != nullptr) pass_failure(lane_.core.graph.failures, node, successor);
      if (!reaches_zero(successor, 1)) continue;
      edge.next = std::exchange(last_edges, &edge);
      if (newest != nullptr) prefetch_for_write(&successor.count, sizeof(Node) - cache_line);
    }
    return last_edges;
  }

  Lane& lane_;
  const Scope* scope_;
  Node* next_ = nullptr;
  Lane* receiver_ = &lane_;  ///< Where the search for the next begins. Null once it has failed.
  Edge* to_end_ = nullptr;   ///< Each of these edges was the last that its successor waited for.
};

}  // namespace

[[gnu::noinline]] void publish_new(Lane& lane, Node& node, std::uint64_t id) noexcept {
  const Ready ready{{&node, id}, node.group->epoch, node.priority, lane.draw_lot()};
  node.pending.store(0, relaxed);
  node.state.store(State(id, Phase::ready), std::memory_order_release);
  offer(lane, ready);
}

[[gnu::noinline, gnu::flatten]] void count_down(Lane& lane, Node& node, std::uint32_t count) noexcept {
  if (!reaches_zero(node, count)) return;
  Cascade cascade(lane, nullptr);
  if (!cascade.start(node)) static_cast<void>(cascade.end(node));
}

[[gnu::noinline]] void end_drained(Lane& lane, Group& group) noexcept {
  if (Node* node = close_drained(lane, group)) release_hold(lane, *node);
}

[[gnu::flatten]] Node* end_node(Lane& lane, Node& node, const Scope* scope) noexcept {
  return Cascade(lane, scope).end(node);
}

void put_back(Lane& lane, Node& node) noexcept {
  pass_turn(lane, node, nullptr);
  NodeLock(node).set_phase(Phase::waiting);
  release_hold(lane, node);
}

[[gnu::noinline]] void give_up_claim(Lane& lane, Node& node) noexcept {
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

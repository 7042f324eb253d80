#include "graph/ending.hpp"

#include "core.hpp"
#include "graph/launching.hpp"
#include "platform/jitter.hpp"

#include <weft/errors.hpp>

namespace weft::detail {
namespace {

/// The node is locked. The first failure stays.
void set_failure(Node& node, Failure& failure, Phase outcome) noexcept {
  if (node.failure != nullptr) return;
  retain(failure);
  node.failure = &failure;
  node.outcome = outcome;
  node.stop.store(true, relaxed);
  if ((node.kind == Kind::tasks || node.kind == Kind::blocking) && node.bulk != nullptr) {
    node.bulk->stop.store(true, relaxed);
  }
}

/// Whether ending the node runs code of the user's, which may wait, launch or block like any task.
bool has_destructor(const Node& node) noexcept {
  return node.closure_type != nullptr && node.closure_type->destroy != nullptr && node.kind != Kind::enqueue;
}

/// Takes off `count` of the caller's own. Only the holder of a count adds one, so who holds all has no one to race
/// with.
bool reaches_zero(Node& node, std::uint32_t count) noexcept {
  if (node.pending.load(std::memory_order_acquire) != count) {
    return node.pending.fetch_sub(count, std::memory_order_acq_rel) == count;
  }
  node.pending.store(0, relaxed);
  return true;
}

/// Edges are linked newest first, and successors should start in launch order.
Edge* reversed(Edge* edge) noexcept {
  Edge* result = nullptr;
  while (edge != nullptr) result = std::exchange(edge, std::exchange(edge->next, result));
  return result;
}

/// Ends nodes and counts their successors down, in a loop, so that a chain of any length needs no stack.
class Cascade {
 public:
  Cascade(Lane& lane, const Reach& reach) noexcept : lane_(lane), reach_(reach) {}

  /// Takes a node whose count has reached zero. False if it has nothing to run, and is the caller's to end.
  [[nodiscard]] bool make_ready(Node& node) noexcept {
    // A failure that arrives after this look stops the task as it would a running one.
    if (!claim_ && node.is_single_task() && !node.stop.load(relaxed) && reach_.watcher == nullptr &&
        reach_.covers(lane_, node)) {
      claim_.node = &node;
      return true;
    }
    Ready ready;
    {
      NodeLock lock(node);
      if ((node.count == 0 || node.failure != nullptr) && !has_destructor(node)) return false;
      if (!claim_ && reach_.covers(lane_, node)) {
        claim_ = claim_node(lane_, lock, node);
        if (claim_.opening) tell_watchers(lock, node);
      } else {
        ready = {node.weak(), node.epoch->number, node.priority, lane_.draw_lot()};
        lock.set_phase(Phase::ready);
        tell_watchers(lock, node);
      }
    }
    jitter();
    if (ready) {
      submit(lane_, ready);
    } else if (claim_.opening) {
      share(lane_, claim_.opening);
    }
    return true;
  }

  [[nodiscard]] Claim end(Node& first) noexcept {
    end_one(first);
    while (to_end_ != nullptr) end_one(*std::exchange(to_end_, to_end_->next)->successor);
    return claim_;
  }

 private:
  void end_one(Node& node) noexcept {
    destroy_closure(node);
    lane_.tell(&Observer::ending, node);
    jitter();
    Edge* edges = seal(node);
    jitter();
    for (Edge* next = reversed(edges); next != nullptr;) {
      // The edge is the successor's, which may be gone as soon as someone else counts it down to zero.
      Edge& edge = *std::exchange(next, next->next);
      Node& successor = *edge.successor;
      edge.predecessor.store(nullptr, std::memory_order_release);
      if (node.failure != nullptr) pass_failure(node, successor);
      if (reaches_zero(successor, 1) && !make_ready(successor)) {
        edge.next = std::exchange(to_end_, &edge);
      }
    }
    Epoch* epoch = node.is_counted ? node.epoch : nullptr;
    free_spill(node);
    release(node);
    if (epoch != nullptr) lane_.credit.leave(*epoch);
  }

  void pass_failure(const Node& node, Node& successor) noexcept {
    inherit_failure(successor, node);
    // A sync covers an event through its dependents, even those that end with another failure.
    if (node.epoch == nullptr && successor.epoch != nullptr) {
      lane_.core.failures.record(*node.failure, successor.epoch->number);
    }
  }

  /// Publishes the node's end and returns its successors.
  Edge* seal(Node& node) noexcept {
    Edge* edges = nullptr;
    Bulk* bulk = nullptr;
    {
      NodeLock lock(node);
      edges = node.successors.load(relaxed);
      if (node.kind == Kind::tasks || node.kind == Kind::blocking) bulk = node.bulk;
      for (const Watch* watch = node.watches; watch != nullptr; watch = watch->next) {
        if (watch->watcher->target == &node) lock.unpark(*watch->watcher->parker);
      }
      lane_.status.journal.note_end(node, lane_.core.watchdog.looks());
      lock.set_phase(node.outcome);
    }
    lane_.status.note_step();
    if (bulk != nullptr) bulk->end_use();
    // A run throws its own failure, and an enqueue node leaves its failure to its device node.
    if (node.failure != nullptr && node.kind != Kind::blocking && node.kind != Kind::enqueue) {
      lane_.core.failures.record(*node.failure, node.epoch != nullptr ? node.epoch->number : Failure::uncovered);
    }
    return edges;
  }

  Lane& lane_;
  const Reach& reach_;
  Claim claim_;
  Edge* to_end_ = nullptr;  ///< Each of these edges was the last that its successor waited for.
};

}  // namespace

void submit(Lane& lane, const Ready& ready) {
  lane.core.scheduler->submit(lane, ready);
  lane.core.bystanders.wake_for(ready.epoch);
}

void count_down(Lane& lane, Node& node, std::uint32_t count) noexcept {
  if (!reaches_zero(node, count)) return;
  const Reach nothing;
  Cascade cascade(lane, nothing);
  if (!cascade.make_ready(node)) static_cast<void>(cascade.end(node));
}

Claim end_node(Lane& lane, Node& node, const Reach& reach) noexcept { return Cascade(lane, reach).end(node); }

void tell_watchers(NodeLock& lock, const Node& node) noexcept {
  for (Watch* watch = node.watches; watch != nullptr; watch = watch->next) {
    Watcher& watcher = *watch->watcher;
    if (!watch->in_inbox.exchange(true, std::memory_order_acq_rel)) {
      watch->next_in_inbox = watcher.inbox.load(relaxed);
      while (!watcher.inbox.compare_exchange_weak(watch->next_in_inbox, watch, std::memory_order_release, relaxed)) {
      }
    }
    lock.unpark(*watcher.parker);
  }
}

void fail_node(Node& node, Failure& failure) noexcept {
  const NodeLock lock(node);
  set_failure(node, failure, Phase::failed);
}

void fail_node(Node& node, std::exception_ptr error) noexcept {
  fail_node(node, *FailureRef(std::move(error), describe(node)));
}

void inherit_failure(Node& node, const Node& predecessor) noexcept {
  if (node.kind == Kind::fence) return;
  // The two halves of a GPU launch are one launch to the user.
  const bool same_launch = node.kind == Kind::device && predecessor.kind == Kind::enqueue;
  Phase outcome = same_launch ? predecessor.outcome : Phase::skipped;
  if (node.kind == Kind::device && predecessor.failure->is_device_fault) outcome = Phase::failed;
  const NodeLock lock(node);
  set_failure(node, *predecessor.failure, outcome);
}

void end_event(Lane& lane, Node& event, const FailureRef& failure, Phase outcome) noexcept {
  {
    const NodeLock lock(event);
    if (!lock || !std::exchange(event.is_unset, false)) return;
    if (failure) set_failure(event, *failure, outcome);
  }
  lane.tell(&Observer::event_set, event);
  release_hold(lane, event);
  --lane.core.unset_events;
}

void cancel_node(Lane& lane, Node& node) {
  Node& target = node.kind == Kind::device ? *Handles::node(node.offload->enqueue) : node;
  FailureRef failure;
  bool was_unset = false;
  bool was_ready = false;
  {
    NodeLock lock(target);
    if (!lock || (target.kind == Kind::enqueue && lock.phase() == Phase::running)) return;
    const std::string description = describe(target);
    failure = FailureRef(std::make_exception_ptr(Cancelled(description + " was cancelled")), description);
    set_failure(target, *failure, Phase::cancelled);
    was_unset = target.kind == Kind::event;
    was_ready = lock.phase() == Phase::ready && !has_destructor(target);
    if (was_ready) lock.set_phase(Phase::running);
  }
  if (was_unset) end_event(lane, target, {}, Phase::done);
  if (was_ready) static_cast<void>(end_node(lane, target, {}));
}

}  // namespace weft::detail

#include "execution/cancelling.hpp"

#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/wait.hpp"
#include "graph/edges.hpp"
#include "platform/jitter.hpp"

#include <weft/this_task.hpp>

namespace weft::detail {
namespace {

/// Stops launches in a loop, so that groups of any depth need no stack.
class Canceller {
 public:
  /// The members' failure counts as reported, since the group's own stands for it.
  Canceller(Lane& lane, FailureRef for_members) noexcept : lane_(lane), for_members_(std::move(for_members)) {
    if (for_members_) for_members_->reported = true;
  }

  void stop(Node& node, Failure& cause, Edges edges) noexcept {
    stop_one(node, cause, edges);
    while (to_visit_ != nullptr) {
      Group& group = *std::exchange(to_visit_, to_visit_->next);
      for (std::uint64_t place = 0;;) {
        const WeakNode member = next_member(group, place);
        if (member.node == nullptr) break;
        Launch kept;
        if (const NodeLock lock{member}) kept = Handles::share(*member.node);
        if (Handles::node(kept) != nullptr) stop_one(*member.node, *for_members_, Edges::cut_outside_group);
      }
      if (group.leave(1)) end_drained(lane_, group);
    }
  }

 private:
  [[nodiscard]] static WeakNode next_member(Group& group, std::uint64_t& place) noexcept {
    jitter();
    const NodeLock lock(*group.node);
    const auto left = group.members.from(place);
    if (left.empty()) return {};
    place = left.front().place + 1;
    return left.front().node;
  }

  void stop_one(Node& node, Failure& cause, Edges edges) noexcept {
    if (node.kind == Kind::fence) return;
    Node& target = node.kind == Kind::device ? *Handles::node(node.offload->enqueue) : node;
    bool was_ready = false;
    {
      NodeLock lock(target);
      if (!lock || (target.kind == Kind::enqueue && target.offload->is_past_stopping)) return;
      if (target.kind == Kind::message && target.transfer().defer_stop(cause)) return;
      set_failure(target, cause, Phase::cancelled);
      if (target.kind == Kind::group) return plan_visit(target.inner);
      was_ready = lock.phase() == Phase::ready && !target.has_destructor() && claim_ready(lane_.core, lock, target);
    }
    if (&target != &node) cut(node, edges);
    cut(target, edges);
    if (&target != &node) node.offload->note_stop();
    if (target.kind == Kind::event) end_event(lane_, target, {});
    if (was_ready) static_cast<void>(end_node(lane_, target, nullptr));
  }

  /// Takes a count of the group, whose node is locked, unless it has drained.
  void plan_visit(Group* group) noexcept {
    if (group == nullptr || group->is_stopped.load(relaxed)) return;
    std::uint64_t count = group->count.load(relaxed);
    while (count != Group::closed && !group->count.compare_exchange_weak(count, count + 1, relaxed)) {
    }
    if (count == Group::closed) return;
    group->stop_cause = for_members_;
    group->is_stopped.store(true, std::memory_order_release);  // Release: pairs with those who read `stop_cause`.
    group->next = std::exchange(to_visit_, group);
  }

  void cut(Node& node, Edges edges) noexcept {
    const std::uint32_t count =
        edges == Edges::kept ? 0 : cut_edges(node, edges == Edges::cut, lane_.core.graph.sweep_debt);
    if (count == 0) return;
    ++lane_.core.graph.cuts;
    jitter();
    count_down(lane_, node, count);
  }

  Lane& lane_;
  FailureRef for_members_;
  Group* to_visit_ = nullptr;
};

FailureRef cancelled(Lane& lane, Node& node) noexcept {
  const NodeLock lock(node);
  return lock ? lane.core.graph.failures.make_cancelled("", node, " was cancelled") : FailureRef();
}

/// The canceller may not have come to the task's launch yet, which must not end as done with its work cut short.
const FailureRef& accept_stop(Lane& lane) noexcept {
  const Origin& origin = *lane.frames.top().origin.get();
  const Group& group = *origin.group.get();
  if (Node* launch = origin.launch; launch != nullptr && launch->group == &group && launch->kind == Kind::tasks) {
    const NodeLock lock(*launch);
    set_failure(*launch, *group.stop_cause, Phase::cancelled);
  }
  return group.stop_cause;
}

}  // namespace

[[gnu::noinline]] void stop_launch(Lane& lane, Node& node, const FailureRef& cause, Edges edges) noexcept {
  FailureRef for_members;
  if (node.kind == Kind::group)
    for_members = cause->reported ? cause : lane.core.graph.failures.make(cause->error, nullptr);
  Canceller(lane, std::move(for_members)).stop(node, *cause, edges);
}

void cancel_launch(Lane& lane, Node& node) noexcept {
  if (const FailureRef cause = cancelled(lane, node)) stop_launch(lane, node, cause, Edges::kept);
}

void cancel_members(Lane& lane, Node& group) noexcept {
  const FailureRef cause = cancelled(lane, group);
  Canceller(lane, cause).stop(group, *cause, Edges::kept);
}

bool sees_stop(Lane& lane) noexcept {
  if (lane.group().is_stopped.load(std::memory_order_acquire)) {
    accept_stop(lane);
    return true;
  }
  const Frame& frame = lane.frames.top();
  const Node* launch = frame.origin->launch;
  return frame.stop_flag().load(relaxed) || (launch != nullptr && launch->stop.load(relaxed));
}

[[gnu::cold]] void throw_stop(Lane& lane) {
  static_cast<void>(lane.group().is_stopped.load(std::memory_order_acquire));
  rethrow(lane, accept_stop(lane));
}

}  // namespace weft::detail

bool weft::this_task::stop_requested() noexcept { return detail::Inside::any_lane(&detail::sees_stop); }

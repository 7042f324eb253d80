#include "execution/launching.hpp"

#include "execution/cancelling.hpp"
#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/service.hpp"
#include "graph/edges.hpp"
#include "graph/node_pool.hpp"

#include <stdexcept>

namespace weft::detail {
namespace {

/// Before the node can start.
[[gnu::noinline]] void adopt(const Group& group, Node& node) noexcept {
  if (node.priority == Priority::normal) node.priority = group.priority;
  const bool can_stop =
      node.kind == Kind::tasks || node.kind == Kind::enqueue || node.kind == Kind::ended || node.kind == Kind::message;
  if (can_stop && group.is_stopped.load(std::memory_order_acquire))
    set_failure(node, *group.stop_cause, Phase::cancelled);
}

/// Once the node is in the graph. A GPU launch is listed by its second half.
[[gnu::noinline, gnu::flatten]] void list_member(Lane& lane, Group& group, Node& node) noexcept {
  if (node.kind == Kind::enqueue) return;
  jitter();
  try {
    NodeLock lock(*group.node);
    group.members.add(node.weak(), node.kind == Kind::event, group.count);
    if (group.node->watches != nullptr) tell_ready(lock, *group.node);
  } catch (const std::bad_alloc&) {
    // No cancel would reach it, and no wait for the group would run it.
    stop_launch(lane, node, lane.core.graph.failures.make(std::current_exception(), nullptr), Edges::cut_outside_group);
  }
  if (group.is_stopped.load(std::memory_order_acquire))
    stop_launch(lane, node, group.stop_cause, Edges::cut_outside_group);
}

[[gnu::noinline]] void refuse_own_group(const Lane& lane, Kind kind, const std::string& name,
                                        std::source_location where, Node& group) {
  if (kind == Kind::event || !lane.is_in_task() || !is_within(lane.group(), group)) return;
  throw std::invalid_argument(describe(name, where, kind) + " cannot come after " + describe(group) +
                              ", which it is in");
}

/// Takes the node out of Phase::free. With `needs_count` it is not counted in its group yet.
[[gnu::always_inline]] inline void enter_graph(Lane& lane, WeakNode made, const Blueprint& blueprint,
                                               std::uint32_t edges, const Node* failed, bool needs_count) noexcept {
  Node& node = *made.node;
  FailureLedger& ledger = lane.core.graph.failures;
  const bool is_unhindered = edges == 0 && !blueprint.held;
  const bool will_run = blueprint.kind == Kind::tasks && blueprint.count != 0 && failed == nullptr;
  const auto count = [&] { node.group = &enter_group(lane); };
  if (is_unhindered && will_run && node.failure == nullptr) {
    if (needs_count) count();
    return publish_new(lane, node, made.id);
  }
  // With neither an edge nor a hold, one count of our own takes the node down the same path as any other.
  const std::uint32_t own_count = is_unhindered ? 1 : 0;
  node.pending.store(edges + own_count + (blueprint.held ? 1 : 0), relaxed);
  node.state.store(State(made.id, Phase::waiting), std::memory_order_release);
  if (failed != nullptr) [[unlikely]] {
    inherit_failure(node, *failed, ledger);
  }
  const std::uint32_t unlinked = link_edges(node, edges, blueprint.after, ledger, needs_count, count);
  if (own_count + unlinked != 0) count_down(lane, node, own_count + unlinked);
}

/// `failed` is a predecessor that has ended with a failure, and that the node has no edge for.
[[gnu::always_inline]] inline Launch insert(Lane& lane, Node& node, const Blueprint& blueprint, std::uint32_t edges,
                                            const Node* failed, bool is_observed) noexcept {
  Core& core = lane.core;
  node.references.store(blueprint.is_held_by_flow ? 3 : 2, relaxed);
  Launch handle = Handles::adopt(node);
  if (blueprint.kind == Kind::event) ++core.graph.unset_events;
  if (blueprint.priority != Priority::normal) [[unlikely]] {
    core.note_priority();
  }
  Group* outer = lane.is_in_task() ? &lane.group() : nullptr;
  Group* holder = outer != nullptr && outer->node != nullptr ? outer : nullptr;
  if (holder != nullptr && (holder->priority != Priority::normal || holder->is_stopped.load(relaxed))) {
    adopt(*holder, node);
  }
  // A task's launches are counted at no cost, and observers need the epoch now.
  const bool counts_later = blueprint.kind != Kind::event && outer == nullptr && !is_observed;
  node.group = counts_later ? core.graph.epochs.open() : blueprint.kind == Kind::event ? nullptr : &enter_group(lane);
  const std::uint64_t id = next_node_id(core.scheduler->traits.keeps_order);
  if (is_observed) lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);
  // With one edge each, launches have no use for older nodes, and a flow fetches its own.
  if (blueprint.after.size() > 1 && !blueprint.is_held_by_flow)
    lane.recent_nodes.add({&node, id}, Handles::node(blueprint.after.back()));
  enter_graph(lane, {&node, id}, blueprint, edges, failed, counts_later);
  if (holder != nullptr) list_member(lane, *holder, node);
  return handle;
}

/// Unless it is observed, no call is given the blueprint, so a caller that inlines this keeps it in registers.
[[gnu::always_inline]] inline Launch add(Lane& lane, const Blueprint& blueprint, bool is_observed) {
  Core& core = lane.core;
  std::size_t unfinished = 0;
  const Node* failed = nullptr;
  for (const Launch& launch : blueprint.after) {
    Node* predecessor = own_node(core, launch);
    const Phase phase = predecessor != nullptr ? predecessor->phase() : Phase::done;
    if (!has_ended(phase)) [[likely]] {
      ++unfinished;
      if (predecessor->kind == Kind::group) [[unlikely]] {
        refuse_own_group(lane, blueprint.kind, blueprint.name, blueprint.where, *predecessor);
      }
    } else if (phase != Phase::done && failed == nullptr) {
      failed = predecessor;
    }
  }
  Node& node = make_node(core.graph.id, blueprint, unfinished);
  return insert(lane, node, blueprint, static_cast<std::uint32_t>(unfinished), failed, is_observed);
}

}  // namespace

Node* own_node(const Core& core, const Launch& launch) {
  Node* node = Handles::node(launch);
  if (node != nullptr && node->owner.load(relaxed) != core.graph.id) {
    throw std::invalid_argument("this launch belongs to another TaskSystem, or to a recording");
  }
  return node;
}

void check_predecessors(const Lane& lane, const Blueprint& blueprint) {
  for (const Launch& launch : blueprint.after) {
    Node* predecessor = own_node(lane.core, launch);
    if (predecessor != nullptr && predecessor->kind == Kind::group)
      refuse_own_group(lane, blueprint.kind, blueprint.name, blueprint.where, *predecessor);
  }
}

Group& enter_group(Lane& lane) noexcept {
  if (lane.is_in_task()) {
    lane.credit.enter(lane.group());
    return lane.group();
  }
  Group& epoch = lane.core.graph.epochs.enter();
  lane.core.watchdog.notice_launch();
  return epoch;
}

[[gnu::flatten]] Launch add_launch(Lane& lane, const Blueprint& blueprint) {
  if (lane.recorder != nullptr) [[unlikely]] {
    return lane.recorder->add(blueprint, nullptr);
  }
  return add(lane, blueprint, lane.observers != nullptr);
}

Launch add_unobserved_launch(Lane& lane, const Blueprint& blueprint) { return add(lane, blueprint, false); }

[[gnu::flatten]] Launch add_made_node(Lane& lane, Node& node, const Blueprint& blueprint, bool is_observed) noexcept {
  return insert(lane, node, blueprint, node.layout.edge_count(), nullptr, is_observed);
}

PreparedLaunch::PreparedLaunch(Lane& lane, const Blueprint& blueprint, std::size_t edges)
    : lane_(lane), blueprint_(blueprint), node_(&make_node(lane.core.graph.id, blueprint, edges)) {}

PreparedLaunch::~PreparedLaunch() {
  if (node_ != nullptr) discard_node(*node_);
}

Launch PreparedLaunch::add(std::span<const Launch> after) noexcept {
  blueprint_.after = after;
  return add_made_node(lane_, *std::exchange(node_, nullptr), blueprint_, lane_.observers != nullptr);
}

Node& add_observed_node(Lane& lane, const Blueprint& blueprint) {
  Node& node = make_node(lane.core.graph.id, blueprint, 0);
  node.references.store(1, relaxed);
  node.pending.store(0, relaxed);
  node.group = &enter_group(lane);
  const std::uint64_t id = next_node_id(false);
  lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);
  node.state.store(State(id, Phase::running), std::memory_order_release);
  return node;
}

void refuse_while_recording(const Lane& lane, const char* call) {
  if (lane.recorder == nullptr) return;
  throw std::logic_error(std::string(call) + " cannot be recorded: inside record(), only make launches");
}

Gate::Gate(Lane& lane, Blueprint blueprint) : lane_(lane), is_held_(lane.recorder == nullptr) {
  blueprint.held = is_held_;
  launch_ = add_launch(lane, blueprint);
}

void Gate::open() noexcept {
  if (std::exchange(is_held_, false)) release_hold(lane_, *Handles::node(launch_));
}

void Gate::abort() noexcept {
  if (!is_held_) return;
  Node& node = *Handles::node(launch_);
  const FailureRef failure = lane_.core.graph.failures.make_cancelled("", node, " could not be made whole");
  failure->reported = true;
  fail_node(node, *failure);
  open();
}

}  // namespace weft::detail

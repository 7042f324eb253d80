#include "execution/launching.hpp"

#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/service.hpp"
#include "graph/edges.hpp"
#include "graph/node_pool.hpp"

#include <stdexcept>

namespace weft::detail {
namespace {

/// `failed` is a predecessor that has ended with a failure, and that the node has no edge for.
[[gnu::always_inline]] inline Launch insert(Lane& lane, Node& node, const Blueprint& blueprint,
                                            const Node* failed) noexcept {
  Core& core = lane.core;
  node.references.store(2, relaxed);
  Launch handle = Handles::adopt(node);
  // With one edge each, launches have no use for older nodes.
  if (blueprint.after.size() > 1) lane.recent_nodes.add(&node);
  if (blueprint.kind == Kind::event) ++core.graph.unset_events;
  if (blueprint.priority != Priority::normal) core.note_priority();
  // A task's launches are counted at no cost, and observers need the epoch now.
  const bool counts_later = blueprint.kind != Kind::event && !lane.is_in_task() && lane.observers == nullptr;
  node.epoch = counts_later ? core.graph.epochs.open() : blueprint.kind == Kind::event ? nullptr : &enter_epoch(lane);
  const std::uint64_t id = next_node_id(core.scheduler->traits.keeps_order);
  lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);

  // With neither an edge nor a hold, one count of our own takes the node down the same path as any other.
  const std::uint32_t edges = node.layout.edge_count();
  const std::uint32_t own_count = edges == 0 && !blueprint.held ? 1 : 0;
  node.pending.store(edges + own_count + (blueprint.held ? 1 : 0), relaxed);
  node.state.store(State(id, Phase::waiting), std::memory_order_release);
  if (failed != nullptr) inherit_failure(node, *failed);
  const std::uint32_t unlinked =
      link_edges(node, blueprint.after, counts_later, [&] { node.epoch = &enter_epoch(lane); });
  if (own_count + unlinked != 0) count_down(lane, node, own_count + unlinked);
  return handle;
}

}  // namespace

Node* own_node(const Core& core, const Launch& launch) {
  Node* node = Handles::node(launch);
  if (node != nullptr && node->owner.load(relaxed) != core.graph.id) {
    throw std::invalid_argument("this launch belongs to another TaskSystem, or to a recording");
  }
  return node;
}

Epoch& enter_epoch(Lane& lane) noexcept {
  if (lane.is_in_task()) {
    Epoch& epoch = *lane.frames.top().origin->epoch.get();
    lane.credit.enter(epoch);
    return epoch;
  }
  Epoch& epoch = lane.core.graph.epochs.enter();
  lane.core.watchdog.notice_launch();
  return epoch;
}

[[gnu::flatten]] Launch add_launch(Lane& lane, const Blueprint& blueprint) {
  if (lane.recorder != nullptr) [[unlikely]] {
    return lane.recorder->add(blueprint, nullptr);
  }
  Core& core = lane.core;
  std::size_t unfinished = 0;
  const Node* failed = nullptr;
  for (const Launch& launch : blueprint.after) {
    const Node* predecessor = own_node(core, launch);
    const Phase phase = predecessor != nullptr ? predecessor->phase() : Phase::done;
    if (!has_ended(phase)) [[likely]] {
      ++unfinished;
    } else if (phase != Phase::done && failed == nullptr) {
      failed = predecessor;
    }
  }

  return insert(lane, make_node(core.graph.id, blueprint, unfinished), blueprint, failed);
}

PreparedLaunch::PreparedLaunch(Lane& lane, const Blueprint& blueprint, std::size_t edges)
    : lane_(lane), blueprint_(blueprint), node_(&make_node(lane.core.graph.id, blueprint, edges)) {}

PreparedLaunch::~PreparedLaunch() {
  if (node_ != nullptr) discard_node(*node_);
}

Launch PreparedLaunch::add(std::span<const Launch> after) noexcept {
  blueprint_.after = after;
  return insert(lane_, *std::exchange(node_, nullptr), blueprint_, nullptr);
}

Node& add_observed_node(Lane& lane, const Blueprint& blueprint) {
  Node& node = make_node(lane.core.graph.id, blueprint, 0);
  node.references.store(1, relaxed);
  node.pending.store(0, relaxed);
  node.epoch = &enter_epoch(lane);
  const std::uint64_t id = next_node_id(false);
  lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);
  node.state.store(State(id, Phase::running), std::memory_order_release);
  return node;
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

#include "graph/running.hpp"

#include "core.hpp"
#include "graph/ending.hpp"
#include "graph/launching.hpp"
#include "graph/stint.hpp"
#include "graph/visit.hpp"

namespace weft::detail {
namespace {

/// How long a thread follows one opener from launch to launch before it looks at other work again.
constexpr std::chrono::microseconds longest_following{100};

constexpr unsigned longest_chase = 64;

bool is_on_stack(const Lane& lane, const Node& node) noexcept {
  const Frame* frame = lane.frame;
  while (frame != nullptr && &frame->node != &node) frame = frame->outer;
  return frame != nullptr;
}

/// Joins a Bulk, and its next uses as long as they follow at once. Returns a node if this thread must end it.
Node* join(Lane& lane, Opening opening, const Reach& reach) noexcept {
  for (const auto until = Clock::now() + longest_following;;) {
    Visit visit(lane, opening, reach.yields);
    if (Node* node = visit.as_guest()) return node;
    if (reach.epoch_limit == no_epoch || Clock::now() > until) return nullptr;
    opening = visit.sequel();
    // If the epoch is that of a later use, the ticket is stale and takes nothing.
    if (!opening || !reach.covers(lane, opening.bulk->epoch_number.load(relaxed), opening.ticket.priority())) {
      return nullptr;
    }
  }
}

/// The next launch of a chain is probably in its launcher's cache. Its first edge lies less than a line into its tail.
void prefetch_successor(const Node& node) noexcept {
  const auto* edge = reinterpret_cast<const std::byte*>(node.successors.load(relaxed));
  if (edge == nullptr) return;
  const std::byte* successor = edge - offsetof(Node, tail);
  prefetch_for_write(successor, sizeof(Node));
  // One launch is not time enough for the fetch. A chain that was made in one go lies in address order, though.
  constexpr std::size_t lead = 6;
  if (reinterpret_cast<std::uintptr_t>(edge) - reinterpret_cast<std::uintptr_t>(&node) < 2 * sizeof(Node)) {
    prefetch_for_write(successor + lead * sizeof(Node), sizeof(Node));
  }
}

void run_alone(Lane& lane, Node& node) noexcept {
  if (node.count == 0 || node.stop.load(relaxed)) return;  // It is here for its closure's destructor.
  Stint(lane, node, *node.epoch).run(node.closure_type->run, node.closure(), 0, node.count, node.stop);
}

/// A task that gave its node a hold runs again once that is released: see DeviceQueue.
bool put_back_if_held(Lane& lane, Node& node) noexcept {
  if (node.pending.load(relaxed) == 0) return false;
  NodeLock(node).set_phase(Phase::waiting);
  release_hold(lane, node);
  return true;
}

}  // namespace

bool Reach::covers(Lane& lane, const Node& node) const noexcept {
  if (lane.shuffle != nullptr) return false;
  if (watcher != nullptr) return find_watch(node, watcher) != nullptr;
  return covers(lane, node.epoch->number, node.priority);
}

bool Reach::covers(Lane& lane, std::uint64_t epoch, Priority priority) const noexcept {
  return epoch <= epoch_limit && !(yields && is_outranked(lane, priority));
}

Claim claim_node(Lane& lane, NodeLock& lock, Node& node) noexcept {
  lock.set_phase(Phase::running);
  if (node.count <= 1 || node.failure != nullptr || lane.core.is_serial()) return {.node = &node};
  try {
    return {.opening = open_bulk(lane, lane.bulks.free_bulk(), node), .is_opener = true};
  } catch (const std::bad_alloc&) {
    return {.node = &node};
  }
}

void share(Lane& lane, Opening opening) noexcept {
  lane.core.scheduler->share(lane, opening);
  lane.core.bystanders.wake_for(opening.bulk->epoch_number.load(relaxed));
}

void execute(Lane& lane, Claim claim, const Reach& reach) noexcept {
  for (unsigned hops = 1; claim; ++hops) {
    Node* node = claim.node;
    if (node == nullptr) {
      node = claim.is_opener ? Visit(lane, claim.opening, reach.yields).as_opener() : join(lane, claim.opening, reach);
      if (node == nullptr) return;
    } else {
      prefetch_successor(*node);
      run_alone(lane, *node);
      if (put_back_if_held(lane, *node)) return;
    }
    if (node->closure_type->destroy != nullptr) {
      // What the destructor launches belongs with what the tasks launched.
      const Frame frame(lane, *node, *node->epoch);
      destroy_closure(*node);
    }
    // A chain can grow for ever, so a worker goes back to its queues now and then if they hold anything.
    const bool gives_way = hops % longest_chase == 0 && reach.yields && is_outranked(lane, Priority::low);
    claim = end_node(lane, *node, gives_way ? Reach() : reach);
  }
}

void help_with(Lane& lane, WeakNode weak, const Reach& reach) noexcept {
  Claim claim;
  {
    NodeLock lock(weak);
    if (!lock) return;
    Node& node = *weak.node;
    if (lock.phase() == Phase::ready) {
      claim = claim_node(lane, lock, node);
    } else if (node.kind == Kind::tasks && node.bulk != nullptr && !is_on_stack(lane, node)) {
      // A wait for its own launch is about to be found out, and must not recurse through the other indices first.
      if (const Ticket ticket = node.bulk->ticket.load()) claim.opening = {node.bulk, ticket};
    }
  }
  if (claim.is_opener) share(lane, claim.opening);
  execute(lane, claim, reach);
}

void run_blocking(Lane& lane, const Blueprint& blueprint) {
  Core& core = lane.core;
  const bool alone = blueprint.count == 1 || core.is_serial() || core.settings.threads == 1;
  Bulk* bulk = alone ? nullptr : &lane.bulks.free_bulk();
  FailureRef failure;
  {
    const Busy busy(lane);
    Node& node = add_blocking_node(lane, blueprint);
    const LaneStatus::Shown awaited(lane.status.innermost().awaited, &node);
    if (bulk == nullptr) {
      run_alone(lane, node);
    } else {
      Opening opening;
      if (const NodeLock lock{node}) opening = open_bulk(lane, *bulk, node);
      share(lane, opening);
      Visit(lane, opening, false).to_the_end(node);
    }
    failure = FailureRef(node.failure);
    const Launch observed = lane.observers != nullptr ? Handles::share(node) : Launch();
    static_cast<void>(end_node(lane, node, {}));
    lane.tell(&Observer::waited, node);
  }
  if (failure) rethrow(lane, std::move(failure));
}

void rethrow(Lane& lane, FailureRef failure) {
  failure->reported = true;
  lane.last_thrown = std::move(failure);
  std::rethrow_exception(lane.last_thrown->error);
}

}  // namespace weft::detail

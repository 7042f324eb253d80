#include "execution/finding.hpp"

#include "execution/core.hpp"
#include "execution/stealing.hpp"
#include "graph/node_depot.hpp"

namespace weft::detail {
namespace {

bool may_have_loops(const Core& core, Priority priority) noexcept {
  return priority == Priority::normal || core.loops_of_priority[static_cast<std::size_t>(priority)].load() != 0;
}

Scope down_to(Priority priority, Scope scope) noexcept {
  scope.least = priority;
  return scope;
}

Work find_at(Priority priority, Lane& lane, const Scope& scope) noexcept {
  if (const WeakNode ready = lane.core.scheduler->take(lane, priority, scope.epoch_limit); ready.node != nullptr) {
    return {.launch = ready};
  }
  return may_have_loops(lane.core, priority) ? steal_chunk(lane, down_to(priority, scope)) : Work{};
}

bool has_work_at(Priority priority, Lane& lane, const Scope& scope) noexcept {
  return lane.core.scheduler->has_ready(lane, priority, scope.epoch_limit) ||
         (may_have_loops(lane.core, priority) && has_chunk(lane, down_to(priority, scope)));
}

/// Goes on through the node pool from where the thread left off, so that one pass finds them all.
[[gnu::cold]] Work find_unqueued(Lane& lane, const Scope& scope) noexcept {
  lane.begin_work();
  while ((lane.sweep_cursor = next_node(lane.sweep_cursor)) != nullptr) {
    Node& node = *lane.sweep_cursor;
    const State state = node.state.load(std::memory_order_acquire);
    if (state.phase() != Phase::ready || node.owner.load(relaxed) != lane.core.graph.id) continue;
    const WeakNode weak{&node, state.id()};
    if (const NodeLock lock{weak}; lock && node.is_unqueued && node.group->epoch <= scope.epoch_limit) {
      return {.launch = weak};
    }
  }
  return {};
}

}  // namespace

Work find_work(Lane& lane, const Scope& scope) noexcept {
  if (scope.epoch_limit == no_epoch) return steal_chunk(lane, scope);
  const bool is_ranked = lane.core.uses_priorities();
  if (is_ranked) {
    if (const Work work = find_at(Priority::high, lane, scope); work || scope.least == Priority::high) return work;
  }
  if (const Work work = take_next_slice(lane, down_to(Priority::normal, scope))) return work;
  // Otherwise a stream of launches would keep every worker from a loop.
  if (++lane.turn % tuning::fairness_period == tuning::fairness_period / 2) {
    if (const Work work = steal_chunk(lane, down_to(Priority::normal, scope))) return work;
  }
  if (const Work work = find_at(Priority::normal, lane, scope); work || scope.least == Priority::normal) return work;
  if (lane.core.unqueued.load(relaxed) != 0) [[unlikely]] {
    if (const Work work = find_unqueued(lane, scope)) return work;
  }
  if (!is_ranked || !has_work_at(Priority::low, lane, scope) || has_work_at(Priority::normal, lane, scope)) return {};
  return find_at(Priority::low, lane, scope);
}

bool has_work(Lane& lane, const Scope& scope) noexcept {
  if (scope.epoch_limit == no_epoch) return has_chunk(lane, scope);
  return has_work_at(Priority::normal, lane, scope) || has_work_at(Priority::high, lane, scope) ||
         has_work_at(Priority::low, lane, scope) || lane.core.unqueued.load() != 0;
}

void take_last_look(Lane& lane, std::size_t searchers) noexcept {
  ParkingLot& lot = lane.core.lot;
  if (lot.needs_searchers(searchers) && has_work(lane, {.epoch_limit = every_epoch})) lot.wake_searchers(searchers);
}

[[gnu::noinline]] bool has_work_above(Lane& lane, Priority priority) noexcept {
  constexpr Scope anything{.epoch_limit = every_epoch};
  return priority != Priority::high && (has_work_at(Priority::high, lane, anything) ||
                                        (priority == Priority::low && has_work_at(Priority::normal, lane, anything)));
}

}  // namespace weft::detail

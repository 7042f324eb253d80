#include "graph/running.hpp"

#include "core.hpp"
#include "graph/ending.hpp"
#include "graph/launching.hpp"
#include "platform/jitter.hpp"

namespace weft::detail {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// How long, per other slice, a thread that has done its own waits for their owners. Reading a slice takes the line
/// from its owner and stealing moves data between caches, so in a short, even launch waiting is the faster way.
constexpr Nanoseconds grace_per_slice{150};

bool is_outranked(Lane& lane, Priority priority) noexcept {
  return priority != Priority::high && lane.core.scheduler->has_work_above(lane, priority);
}

/// The node is locked, or unknown to other threads.
Opening open_bulk(Lane& lane, Bulk& bulk, Node& node) noexcept {
  const Ticket ticket = bulk.begin_use(node.count, node.priority);
  node.bulk = &bulk;
  if (node.priority == Priority::high) ++lane.core.urgent_bulks;
  bulk.epoch_number.store(node.epoch->number, relaxed);
  bulk.run = node.closure_type->run;
  bulk.closure = node.closure();
  bulk.count = node.count;
  bulk.node = &node;
  bulk.epoch = node.epoch;
  bulk.stop.store(false, relaxed);
  bulk.ended_by_owner = node.kind == Kind::blocking;
  bulk.ticket.store(ticket);  // Sequentially consistent: see idle_workers.hpp.
  return {&bulk, ticket};
}

void close_bulk(Lane& lane, Opening opening) noexcept {
  if (opening.bulk->ticket.load(relaxed) == opening.ticket &&
      opening.bulk->ticket.compare_exchange_strong(opening.ticket, Ticket()) &&
      opening.ticket.priority() == Priority::high) {
    --lane.core.urgent_bulks;
  }
}

/// One thread's stay in one Bulk.
class Visit {
 public:
  Visit(Lane& lane, Opening opening, bool yields) noexcept
      : lane_(lane), opening_(opening), bulk_(*opening.bulk), slices_(bulk_.slices(opening.ticket)), yields_(yields) {}

  /// Runs units until none is left to take. Returns the node if this thread must end it.
  [[nodiscard]] Node* work(bool is_blocking_caller) noexcept {
    const std::uint32_t home = lane_.home % slices_;
    drain(home, End::front);
    if (report() || outranked_ || others_finish(is_blocking_caller)) return to_end_;
    for (std::uint32_t step = 1; step < slices_ && !outranked_ && is_open(); ++step) {
      drain((home + step) % slices_, End::back);
    }
    if (!outranked_) close_bulk(lane_, opening_);
    static_cast<void>(report());
    return to_end_;
  }

 private:
  [[nodiscard]] bool is_open() const noexcept { return bulk_.ticket.load(relaxed) == opening_.ticket; }

  void drain(std::uint32_t index, End end) noexcept {
    const Bulk::Slice slice = bulk_.slice(opening_.ticket, index);
    jitter();
    auto unit = slice.take(end);
    if (!unit) return;
    // The caller of a blocking run clears the ticket as soon as it can, so read its line once.
    Node& node = *bulk_.node;
    const RunRange run = bulk_.run;
    void* closure = bulk_.closure;
    const std::size_t per_unit = bulk_.count / opening_.ticket.units();
    const std::size_t longer_units = bulk_.count % opening_.ticket.units();
    const auto first_index = [&](std::size_t of_unit) { return of_unit * per_unit + std::min(of_unit, longer_units); };
    const Frame frame(lane_, node, *bulk_.epoch);
    do {
      try {
        run(closure, first_index(*unit), first_index(*unit + 1), bulk_.stop, lane_.index);
      } catch (...) {
        fail_node(node, std::current_exception());
      }
      ++unreported_;
      outranked_ = yields_ && is_outranked(lane_, opening_.ticket.priority());
    } while (!outranked_ && (unit = slice.take(end)));
  }

  /// Counts this thread's units as done, and says whether they were the launch's last.
  [[nodiscard]] bool report() noexcept {
    if (unreported_ == 0) return false;
    Node* node = bulk_.ended_by_owner ? nullptr : bulk_.node;
    jitter();
    if (!bulk_.complete(std::exchange(unreported_, 0))) return false;
    if (node != nullptr) close_bulk(lane_, opening_);
    to_end_ = node;
    return true;
  }

  [[nodiscard]] bool others_finish(bool is_blocking_caller) const noexcept {
    if (lane_.frame != nullptr || !lane_.core.scheduler->is_alert()) return false;
    const SpinPolicy grace{.budget = grace_per_slice * (slices_ - 1)};
    return grace.spin_until([&] { return is_blocking_caller ? bulk_.is_complete() : !is_open(); });
  }

  Lane& lane_;
  Opening opening_;
  Bulk& bulk_;
  std::uint32_t slices_;
  bool yields_;
  bool outranked_ = false;
  std::uint32_t unreported_ = 0;
  Node* to_end_ = nullptr;
};

/// The next launch of a chain is probably in its launcher's cache. Its first edge lies in its last line.
void prefetch_successor(const Node& node) noexcept {
  const auto* edge = reinterpret_cast<const std::byte*>(node.successors.load(relaxed));
  if (edge == nullptr) return;
  for (std::size_t back = 0; back < sizeof(Node); back += cache_line) prefetch_for_write(edge - back);
}

void run_alone(Lane& lane, Node& node) noexcept {
  const Frame frame(lane, node, *node.epoch);
  try {
    node.closure_type->run(node.closure(), 0, node.count, node.stop, lane.index);
  } catch (...) {
    fail_node(node, std::current_exception());
  }
}

/// A task that gave its node a hold runs again once that is released: see DeviceQueue.
bool put_back_if_held(Lane& lane, Node& node) noexcept {
  if (node.pending.load(relaxed) == 0) return false;
  NodeLock(node).set_phase(Phase::waiting);
  release_hold(lane, node);
  return true;
}

void wait_for_visitors(Lane& lane, Node& node, Bulk& bulk) noexcept {
  if (lane.core.settings.spin.spin_until([&] { return bulk.is_complete(); })) return;
  bulk.wake_owner_when_complete();
  while (!bulk.is_complete()) {
    const WaitGraph::Blocked blocked(lane.core.wait_graph, lane, node, nullptr);
    lane.core.sleep(lane);
  }
}

}  // namespace

bool Reach::covers(Lane& lane, const Node& node) const noexcept {
  if (watcher != nullptr) return find_watch(node, watcher) != nullptr;
  return node.epoch->number <= epoch_limit && !(yields && is_outranked(lane, node.priority));
}

Claim claim_node(Lane& lane, NodeLock& lock, Node& node) noexcept {
  lock.set_phase(Phase::running);
  if (node.count == 1 || lane.core.is_serial()) return {.node = &node};
  try {
    return {.opening = open_bulk(lane, lane.bulks.free_bulk(), node)};
  } catch (const std::bad_alloc&) {
    return {.node = &node};
  }
}

void share(Lane& lane, Opening opening) noexcept {
  lane.core.scheduler->share(lane, opening);
  lane.core.bystanders.wake_all();
}

void execute(Lane& lane, Claim claim, const Reach& reach) noexcept {
  while (claim) {
    Node* node = claim.node;
    if (node == nullptr) {
      node = Visit(lane, claim.opening, reach.yields).work(false);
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
    claim = end_node(lane, *node, reach);
  }
}

void help_with(Lane& lane, WeakNode weak, const Reach& reach) noexcept {
  Claim claim;
  bool opened = false;
  {
    NodeLock lock(weak);
    if (!lock) return;
    Node& node = *weak.node;
    if (lock.phase() == Phase::ready) {
      claim = claim_node(lane, lock, node);
      opened = static_cast<bool>(claim.opening);
    } else if (node.kind == Kind::tasks && node.bulk != nullptr) {
      if (const Ticket ticket = node.bulk->ticket.load()) claim.opening = {node.bulk, ticket};
    }
  }
  if (opened) share(lane, claim.opening);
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
    if (bulk == nullptr) {
      run_alone(lane, node);
    } else {
      const Opening opening = open_bulk(lane, *bulk, node);
      share(lane, opening);
      static_cast<void>(Visit(lane, opening, false).work(true));
      wait_for_visitors(lane, node, *bulk);
      close_bulk(lane, opening);
    }
    failure = FailureRef(node.failure);
    static_cast<void>(end_node(lane, node, {}));
  }
  if (failure) rethrow(lane, std::move(failure));
}

void rethrow(Lane& lane, FailureRef failure) {
  failure->reported = true;
  lane.last_thrown = std::move(failure);
  std::rethrow_exception(lane.last_thrown->error);
}

}  // namespace weft::detail

#include "graph/visit.hpp"

#include "core.hpp"
#include "graph/stint.hpp"
#include "platform/jitter.hpp"

namespace weft::detail {
namespace {

/// How long, per other slice, a thread that has done its own waits for their owners. Reading a slice takes the line
/// from its owner and stealing moves data between caches, so in a short, even launch waiting is the faster way.
constexpr Nanoseconds grace_per_slice{120};
/// How long a guest watches a Bulk that has just closed for its next use.
constexpr Nanoseconds wait_for_sequel{1500};

}  // namespace

bool is_outranked(Lane& lane, Priority priority) noexcept {
  return priority != Priority::high && lane.core.scheduler->has_work_above(lane, priority);
}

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

Visit::Visit(Lane& lane, Opening opening, bool yields) noexcept
    : lane_(lane),
      opening_(opening),
      bulk_(*opening.bulk),
      slices_(bulk_.slices(opening.ticket)),
      home_(lane.home % slices_),
      yields_(yields) {}

// Inside a task, the other threads probably have tasks of the outer launch to run.
bool Visit::expects_company() const noexcept {
  return !outranked_ && lane_.frame == nullptr && lane_.core.scheduler->is_alert();
}

template <class Done>
bool Visit::within_grace(Done done) const noexcept {
  return SpinPolicy{.budget = grace_per_slice * (slices_ - 1)}.spin_until(done);
}

Node* Visit::as_guest() noexcept {
  drain(home_, End::front);
  if (Node* node = report()) return node;
  ended_in_grace_ = expects_company() && within_grace([&] { return !is_open(); });
  if (ended_in_grace_) return nullptr;
  steal();
  return report();
}

Node* Visit::as_opener() noexcept {
  Node* node = bulk_.node;
  if (work_as_opener()) return node;
  jitter();
  const std::uint32_t units = unreported_ + bulk_.seal_tallies(opening_.ticket);
  if (units == 0 || !bulk_.complete(units)) return nullptr;
  close();
  return node;
}

void Visit::to_the_end(Node& node) noexcept {
  const auto start = Clock::now();
  if (work_as_opener()) return;
  lane_.patience.earn(Clock::now() - start);
  if (lane_.patience.spin_until([&] { return all_done(); })) return;
  jitter();
  if (bulk_.complete(unreported_ + bulk_.seal_tallies(opening_.ticket))) return;
  bulk_.wake_owner_when_complete();
  lane_.status.note_sleep(node);
  while (!bulk_.is_complete()) {
    const WaitGraph::Blocked blocked(lane_.core.wait_graph, lane_, node, nullptr);
    lane_.core.sleep(lane_);
  }
}

Opening Visit::sequel() const noexcept {
  if (!ended_in_grace_) return {};
  Ticket next;
  const auto reopened = [&] { return static_cast<bool>(next = bulk_.ticket.load(std::memory_order_acquire)); };
  return SpinPolicy{.budget = wait_for_sequel}.spin_until(reopened) ? Opening{&bulk_, next} : Opening{};
}

bool Visit::work_as_opener() noexcept {
  drain(home_, End::front);
  if (unreported_ != opening_.ticket.units() && expects_company()) {
    adopt_deserted_slices();
    if (!outranked_ && within_grace([&] { return all_done(); })) {
      // Guests are watching the ticket, and the next use would make them fetch it twice. If none comes, they close it.
      const bool had_guests = unreported_ != opening_.ticket.units();
      if (!had_guests || opening_.ticket.priority() == Priority::high) close();
      return true;
    }
    if (!outranked_) note_deserted_slices();
  }
  steal();
  if (!all_done()) return false;
  close();
  return true;
}

void Visit::note_deserted_slices() noexcept {
  for (std::uint32_t index = 0; index < slices_; ++index) {
    bulk_.deserted[index] = index != home_ && !bulk_.slice(opening_.ticket, index).was_taken_from_front();
  }
}

// A worker that has lost its core, or is in a long task, stays away for thousands of short launches. Each of them
// would wait out the grace, and then have every thread go stealing.
void Visit::adopt_deserted_slices() noexcept {
  if (bulk_.deserted.none()) return;
  for (std::uint32_t index = 0; index < slices_ && !outranked_; ++index) {
    if (!bulk_.deserted[index]) continue;
    drain(index, End::back);
    bulk_.deserted[index] = !bulk_.slice(opening_.ticket, index).was_taken_from_front();
  }
}

Node* Visit::report() noexcept {
  if (unreported_ == 0) return nullptr;
  const std::uint32_t units = std::exchange(unreported_, 0);
  Node* node = bulk_.ended_by_owner ? nullptr : bulk_.node;
  jitter();
  if (bulk_.add_to_tally(opening_.ticket, home_, units) || !bulk_.complete(units)) return nullptr;
  close();
  return node;
}

bool Visit::all_done() const noexcept {
  return unreported_ + bulk_.sum_tallies(opening_.ticket) == opening_.ticket.units();
}

bool Visit::is_open() const noexcept { return bulk_.ticket.load(relaxed) == opening_.ticket; }

void Visit::drain(std::uint32_t slice_index, End end) noexcept {
  const Bulk::Slice slice = bulk_.slice(opening_.ticket, slice_index);
  jitter();
  auto unit = slice.take(end);
  if (!unit) return;
  const RunRange run = bulk_.run;
  void* closure = bulk_.closure;
  const std::size_t per_unit = bulk_.count / opening_.ticket.units();
  const std::size_t longer_units = bulk_.count % opening_.ticket.units();
  const auto first_index = [&](std::size_t of_unit) { return of_unit * per_unit + std::min(of_unit, longer_units); };
  Stint stint(lane_, *bulk_.node, *bulk_.epoch);
  do {
    stint.run(run, closure, first_index(*unit), first_index(*unit + 1), bulk_.stop);
    ++unreported_;
    outranked_ = yields_ && is_outranked(lane_, opening_.ticket.priority());
    unit = outranked_ ? std::nullopt : slice.take(end);
  } while (unit);
}

void Visit::steal() noexcept {
  for (std::uint32_t step = 1; step < slices_ && !outranked_ && is_open(); ++step) {
    drain((home_ + step) % slices_, End::back);
  }
  if (!outranked_) close();
}

void Visit::close() noexcept {
  Ticket expected = opening_.ticket;
  if (is_open() && bulk_.ticket.compare_exchange_strong(expected, Ticket()) && expected.priority() == Priority::high) {
    --lane_.core.urgent_bulks;
  }
}

}  // namespace weft::detail

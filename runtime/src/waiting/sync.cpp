#include "waiting/sync.hpp"

#include "core.hpp"
#include "graph/running.hpp"
#include "platform/jitter.hpp"

#include <weft/errors.hpp>

namespace weft::detail {
namespace {

Opening find_bulk(Lane& lane, std::uint64_t epoch_limit) {
  // If the number is that of a later use, the ticket is stale and takes nothing.
  return Lanes::find_bulk(
      lane, [&](Opening opening) { return opening.bulk->epoch_number.load(std::memory_order_relaxed) <= epoch_limit; });
}

}  // namespace

bool has_work(Lane& lane, std::uint64_t epoch_limit) {
  return find_bulk(lane, epoch_limit) || lane.core.scheduler->has_ready(lane, epoch_limit);
}

bool help_any(Lane& lane, std::uint64_t epoch_limit) {
  const Busy busy(lane);
  // Going straight on to a successor would break `serial`'s launch order.
  const Reach reach{.epoch_limit = lane.core.is_serial() ? no_epoch : epoch_limit};
  if (const Ready ready = lane.core.scheduler->take(lane, epoch_limit)) {
    help_with(lane, ready.node, reach);
    return true;
  }
  const Opening opening = find_bulk(lane, epoch_limit);
  execute(lane, {.opening = opening}, reach);
  return static_cast<bool>(opening);
}

void help_until_drained(Lane& lane, std::uint64_t epoch, std::uint64_t epoch_limit) {
  Core& core = lane.core;
  // Nothing else runs under `serial`, so when it is stuck it must run later launches too.
  const std::uint64_t limit_when_stuck = core.is_serial() ? every_epoch : epoch_limit;
  const auto has_news = [&] { return core.epochs.has_drained(epoch) || has_work(lane, limit_when_stuck); };
  const LaneStatus::Shown synced(lane.status.synced_epoch, epoch);
  bool has_slept = false;
  Nanoseconds worked{};
  const auto helps = [&] {
    const auto start = Clock::now();
    const Busy busy(lane);
    if (!help_any(lane, epoch_limit)) return false;
    while (help_any(lane, epoch_limit)) {
    }
    worked = Clock::now() - start;
    return true;
  };
  while (!core.epochs.has_drained(epoch)) {
    const bool progressed = lane.patience.spin_until([&] {
      return core.epochs.has_drained(epoch) || helps() ||
             (limit_when_stuck != epoch_limit && help_any(lane, every_epoch));
    });
    lane.patience.earn(std::exchange(worked, {}));
    if (progressed) continue;
    const Bystanders::Enlisted enlisted(core.bystanders, lane.parker, limit_when_stuck);
    jitter();
    if (has_news()) continue;
    if (!std::exchange(has_slept, true)) lane.status.journal.note_sleep(nullptr);
    core.sleep(lane);
  }
}

void sync_all(Lane& lane) {
  Core& core = lane.core;
  if (lane.frame != nullptr) {
    const std::string launch = describe(lane.frame->node);
    const std::string message =
        "deadlock: this sync would never return\n  a task of " + launch + "\n  calls sync, which waits for " + launch;
    core.log.write(LogLevel::error, message);
    throw Deadlock(message);
  }
  FailureLedger::Audit audit(core.failures);
  const std::uint64_t epoch = core.epochs.close();
  help_until_drained(lane, epoch, epoch);
  lane.tell(&Observer::synced, epoch);
  if (FailureRef failure = audit.conclude(epoch)) rethrow(lane, std::move(failure));
}

}  // namespace weft::detail

#include "execution/sync.hpp"

#include "execution/core.hpp"
#include "execution/help.hpp"
#include "execution/wait.hpp"

#include <weft/errors.hpp>

namespace weft::detail {
namespace {

class Draining : public Goal {
 public:
  Draining(const Epochs& epochs, std::uint64_t number, bool runs_anything) noexcept
      : Goal({.epoch_limit = runs_anything ? every_epoch : number}), epochs_(epochs) {
    epoch = number;
  }

  [[nodiscard]] bool is_reached() noexcept override { return epochs_.has_drained(epoch); }
  void note_sleep(Journal& journal) noexcept override { journal.note_sleep(Journal::Deed::slept_in_sync, {}); }

 private:
  const Epochs& epochs_;
};

}  // namespace

std::uint64_t drain_epoch(Lane& lane, bool runs_anything) noexcept {
  Epochs& epochs = lane.core.graph.epochs;
  for (;;) {
    const auto [number, must_retry] = epochs.close();
    Draining draining(epochs, number, runs_anything);
    lane.synced_epoch = number;
    static_cast<void>(help_until(lane, draining));
    lane.synced_epoch = no_epoch;
    if (!must_retry) return number;
  }
}

void sync_all(Lane& lane) {
  Core& core = lane.core;
  if (lane.is_in_task()) {
    const std::string launch = describe(lane.frames.top());
    const std::string message =
        "deadlock: this sync would never return\n  a task of " + launch + "\n  calls sync, which waits for " + launch;
    core.log.write(LogLevel::error, message);
    throw Deadlock(message);
  }
  FailureLedger::Audit audit(core.graph.failures);
  const std::uint64_t epoch = drain_epoch(lane, false);
  lane.tell(&Observer::synced, epoch);
  if (const FailureRef failure = audit.conclude(epoch)) rethrow(lane, failure);
}

}  // namespace weft::detail

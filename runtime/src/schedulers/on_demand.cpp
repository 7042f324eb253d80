#include "schedulers/on_demand.hpp"

#include <ranges>

namespace weft::detail {

void OnDemand::start() {
  for (std::size_t home = 1; home <= traits.workers; ++home) places_.emplace_back(*this, core.lanes.add_worker(home));
  // From the last, so that each goes to the front of the list.
  for (Place& place : std::views::reverse(places_)) core.lot.enlist(place, false);
}

bool OnDemand::has_idle_thread(Lane& lane) noexcept {
  return !is_refused_.load() && WorkStealing::has_idle_thread(lane);
}

OnDemand::Place::Place(OnDemand& scheduler, Lane& its_lane) noexcept : lane(its_lane), scheduler_(scheduler) {
  takes = every_epoch;
  rank = lane.home;
}

void OnDemand::Place::wake() noexcept {
  Core& core = lane.core;
  try {
    scheduler_.call_thread(*this);
    if (scheduler_.is_refused_.load()) scheduler_.is_refused_.store(false);
  } catch (const std::exception& error) {
    scheduler_.is_refused_.store(true);
    core.lot.enlist(*this, true);
    if (scheduler_.has_warned_.exchange(true)) return;
    core.log.write(LogLevel::warn,
                   core.settings.executor
                       ? "the executor refused a job, so other threads and waiting callers run the work"
                       : "the system would not start threads, so the others and waiting callers run the work");
    core.log.write(LogLevel::warn, error.what());
  }
}

void OnDemand::serve(Lane& lane, Goal& goal) noexcept {
  const WorkerBinding binding(lane);
  lane.starts_searching = true;
  static_cast<void>(help_until(lane, goal));
}

void OnDemand::Place::vacate() noexcept {
  lane.core.lot.enlist(*this, false);
  look_for_absent_sleeper(lane);
}

}  // namespace weft::detail

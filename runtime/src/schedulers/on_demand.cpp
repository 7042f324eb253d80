#include "schedulers/on_demand.hpp"

namespace weft::detail {

OnDemand::OnDemand(Core& its_core, std::size_t slices) : WorkStealing(its_core, slices), homes_(traits.workers) {}

void OnDemand::start() {
  for (std::size_t home = 0; home < homes_.size(); ++home) homes_[home].lane = &core.lanes.add_worker(home + 1);
  core.lot.fill_from(*this);
  core.lot.add_vacancies(homes_.size());
}

// After a refusal a spare takes the vacancy's place, once a wait has lasted.
bool OnDemand::has_idle_thread(Lane& lane) noexcept {
  return !(is_refused_.load() && core.spares.is_exhausted()) && WorkStealing::has_idle_thread(lane);
}

void OnDemand::fill(std::size_t vacancies) noexcept {
  if (is_refused_.load()) is_refused_.store(false);
  call_threads(vacancies);
}

std::size_t OnDemand::take_home(std::size_t wanted) noexcept {
  std::size_t home = wanted % homes_.size();
  while (!homes_[home].lock.try_lock()) home = (home + 1) % homes_.size();
  return home;
}

void OnDemand::serve(std::size_t home, Goal& goal, bool is_searching) noexcept {
  Lane& lane = lane_of(home);
  {
    const WorkerBinding binding(lane);
    lane.starts_searching = is_searching;
    static_cast<void>(help_until(lane, goal));
  }
  give_back_home(home);
  core.lot.add_vacancies(1);
  take_last_look(lane);  // It only reads the lane, which may be another's by now.
}

void OnDemand::note_refusal(std::size_t vacancies, const char* cause) noexcept {
  is_refused_.store(true);
  core.lot.add_vacancies(vacancies);
  if (has_warned_.exchange(true)) return;
  core.log.write(LogLevel::warn,
                 core.settings.executor
                     ? "the executor refused a job, so other threads and waiting callers run the work"
                     : "the system would not start threads, so the others and waiting callers run the work");
  core.log.write(LogLevel::warn, cause);
}

}  // namespace weft::detail

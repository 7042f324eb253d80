#include "measuring/pace.hpp"

#include <algorithm>

namespace weft::harness {
namespace {

constexpr std::size_t most_samples = 1000;
constexpr std::size_t most_warm_ups = 50;
/// Of a turn. One run of microseconds is over before a new pool's threads have started.
constexpr double warm_up_share = 0.2;
constexpr double check_share = 0.25;

}  // namespace

Pace::Pace(const workloads::Case& input, std::optional<std::size_t> repeat)
    : budget_(budget_for(input)), repeat_(repeat), rounds_(std::min(budget_.rounds, repeat.value_or(budget_.rounds))) {}

Pace::Budget Pace::budget_for(const workloads::Case& input) noexcept {
  constexpr Budget quick{
      .rounds = 3, .turn_ms = 8, .side_ms = 45, .warm_run_ms = 10, .long_run_ms = 250, .median_run_ms = 0};
  constexpr Budget full{
      .rounds = 5, .turn_ms = 25, .side_ms = 500, .warm_run_ms = 250, .long_run_ms = 1000, .median_run_ms = 1000};
  Budget budget = input.quick ? quick : full;
  // A first run on a GPU may spend a second on loading code, however short the others are.
  if (input.device == workloads::DeviceKind::cuda) budget.long_run_ms = 3000;
  return budget;
}

bool Pace::counts_first_run(double run_ms) const noexcept { return run_ms >= budget_.long_run_ms; }

bool Pace::wants_turn(const Series& series) const noexcept {
  const std::size_t samples = series.samples.size();
  if (repeat_) return samples < *repeat_;
  const bool lacks_median = samples < 3 && series.wall_ms < static_cast<double>(samples) * budget_.median_run_ms;
  return series.wall_ms < budget_.side_ms || lacks_median;
}

bool Pace::wants_warm_up(const Series& series, std::size_t runs, double spent_ms) const noexcept {
  const auto samples = static_cast<double>(series.samples.size());
  if (samples > 0 && series.wall_ms / samples >= budget_.warm_run_ms) return false;
  return runs < most_warm_ups && spent_ms < warm_up_share * budget_.turn_ms;
}

bool Pace::wants_sample(const Series& series, std::size_t round, double spent_ms) const noexcept {
  const std::size_t due = repeat_.value_or(most_samples) * (round + 1) / rounds_;
  return series.samples.size() < due && (repeat_ || (spent_ms < budget_.turn_ms && wants_turn(series)));
}

bool Pace::checks_every_turn(double check_ms) const noexcept { return check_ms < check_share * budget_.turn_ms; }

}  // namespace weft::harness

#pragma once

#include "interface/benchmark.hpp"
#include "measuring/series.hpp"

#include <cstddef>
#include <optional>

namespace weft::harness {

/// How often to run. The sides of a job (weft under each variant, each reference, each limit) take one turn a round.
/// A turn is a warm-up, then timed runs. All times are in milliseconds on the wall clock.
class Pace {
 public:
  /// With `repeat`, every side gets that many timed runs. Without, the counts follow from a time budget.
  Pace(const workloads::Case& input, std::optional<std::size_t> repeat);

  [[nodiscard]] std::size_t rounds() const noexcept { return rounds_; }

  /// Whether a side's first run is so long that it counts as a sample, not as the warm-up.
  [[nodiscard]] bool counts_first_run(double run_ms) const noexcept;
  /// Whether a side takes another turn.
  [[nodiscard]] bool wants_turn(const Series& series) const noexcept;
  /// Whether to warm up further, after `runs` runs in this turn that took `spent_ms`.
  [[nodiscard]] bool wants_warm_up(const Series& series, std::size_t runs, double spent_ms) const noexcept;
  /// Whether to time another run, `spent_ms` into the timed part of the turn in `round`.
  [[nodiscard]] bool wants_sample(const Series& series, std::size_t round, double spent_ms) const noexcept;
  /// Whether poisoning and checking, which took `check_ms`, is cheap enough for every turn and not only the first.
  [[nodiscard]] bool checks_every_turn(double check_ms) const noexcept;

 private:
  struct Budget {
    std::size_t rounds;
    double turn_ms;        ///< The timed part of a turn lasts at least this long.
    double side_ms;        ///< A side takes no further turn once its timed runs add up to this.
    double warm_run_ms;    ///< A run this long gains nothing from a warm-up after the first.
    double long_run_ms;    ///< A run this long gains nothing from any.
    double median_run_ms;  ///< A shorter run is timed at least three times.
  };

  [[nodiscard]] static Budget budget_for(const workloads::Case& input) noexcept;

  Budget budget_;
  std::optional<std::size_t> repeat_;
  std::size_t rounds_;
};

}  // namespace weft::harness

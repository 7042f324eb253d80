#pragma once

#include "measuring/job.hpp"
#include "measuring/pace.hpp"
#include "measuring/series.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::harness {

/// Why a row has no time.
struct Setback {
  enum class Kind : std::uint8_t { failed, skipped };

  Kind kind;
  std::string reason;
};

/// What was found for one variant of a job. With a setback, it holds no times.
struct Measurement {
  Variant variant = Variant::sleep;
  std::optional<Setback> setback{};
  Timing weft{};
  std::vector<Timing> references{};
  std::vector<Timing> limits{};
  workloads::Work work{};
  std::vector<std::string> notes{};
  double others_cores = 0;  ///< What other processes took meanwhile.
};

/// From this many cores on, other processes' load is worth a warning.
inline constexpr double busy_cores = 0.5;

/// Checks and times a job: a measurement for each of its variants. A wrong output or an exception is a setback, in a
/// reference too; only InputError and Deadlock are passed on.
[[nodiscard]] std::vector<Measurement> measure(const Job& job, const Options& options, const Pace& pace);

}  // namespace weft::harness

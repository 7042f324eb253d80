#pragma once

#include "measuring/job.hpp"
#include "measuring/measure.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace weft::harness {

/// A ratio under this is OK.
inline constexpr double ratio_bound = 1.2;

enum class Verdict : std::uint8_t {
  ok,
  slow,
  none,  ///< Correct, and not judged: a textbook algorithm, or a row with no reference.
  failed,
  skipped,
};

[[nodiscard]] inline Verdict verdict_on(double ratio) { return ratio < ratio_bound ? Verdict::ok : Verdict::slow; }

struct Row {
  Measurement measured;
  Verdict verdict = Verdict::none;
  std::optional<Timing> fastest{};  ///< Of the references; the baseline takes its place.
  std::optional<double> baseline_ms{};
  std::optional<double> ratio{};  ///< weft's time over the fastest's.
  std::optional<double> gb_per_s{};
  std::optional<double> gflops{};
};

/// A job and its rows.
struct Result {
  Job job;
  std::vector<Row> rows;
};

[[nodiscard]] Result judge(const Job& job, const std::vector<Measurement>& measurements);

/// Billions a second, or nothing if either figure is zero.
[[nodiscard]] std::optional<double> giga_rate(double amount, double ms);

}  // namespace weft::harness

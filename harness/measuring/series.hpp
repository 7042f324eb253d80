#pragma once

#include "interface/benchmark.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::harness {

/// The timed runs of weft, a reference or a limit, summed up.
struct Timing {
  std::string name{};
  double ms = 0;                   ///< The median.
  std::optional<double> spread{};  ///< The interquartile range over the median. One sample has none.
  double cpu_ms = 0;               ///< The process's mean CPU time a run; NaN if unknown.
  std::size_t samples = 0;
  bool is_estimate = false;
  std::vector<std::pair<std::string, double>> details{};  ///< Medians.
};

/// Whether a reference is the obvious code rather than a tuned library's. Its name says so.
[[nodiscard]] inline bool is_baseline(const Timing& reference) {
  return reference.name.starts_with("plain ") || reference.name.starts_with("naive ");
}

/// The timed runs so far.
struct Series {
  std::vector<workloads::Sample> samples;
  double wall_ms = 0;  ///< Of the calls that gave the samples, in all.
  double cpu_ms = 0;   ///< The process's, meanwhile.
};

/// Needs a sample. An estimate's CPU time is scaled as its samples were.
[[nodiscard]] Timing summarise(const Series& series, std::string name, bool is_estimate);

}  // namespace weft::harness

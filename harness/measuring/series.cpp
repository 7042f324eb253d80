#include "measuring/series.hpp"

#include <algorithm>
#include <cmath>

namespace weft::harness {
namespace {

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

double median_of_detail(const Series& series, const std::string& name) {
  std::vector<double> values;
  for (const workloads::Sample& sample : series.samples) {
    for (const auto& [key, value] : sample.details) {
      if (key == name && std::isfinite(value)) values.push_back(value);
    }
  }
  return values.empty() ? NAN : quantile(values, 0.5);
}

}  // namespace

Timing summarise(const Series& series, std::string name, bool is_estimate) {
  std::vector<double> times;
  times.reserve(series.samples.size());
  for (const workloads::Sample& sample : series.samples) times.push_back(sample.ms);

  Timing timing{.name = std::move(name), .ms = quantile(times, 0.5), .samples = times.size()};
  timing.is_estimate = is_estimate;
  if (times.size() > 1 && timing.ms > 0) timing.spread = (quantile(times, 0.75) - quantile(times, 0.25)) / timing.ms;
  timing.cpu_ms = is_estimate && series.wall_ms > 0 ? series.cpu_ms * timing.ms / series.wall_ms
                                                    : series.cpu_ms / static_cast<double>(times.size());
  for (const auto& detail : series.samples.front().details) {
    timing.details.emplace_back(detail.first, median_of_detail(series, detail.first));
  }
  return timing;
}

}  // namespace weft::harness

#pragma once

#include "measuring/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

namespace weft::harness {

/// At least `digits` significant digits, and never an exponent.
[[nodiscard]] inline std::string figure(double value, int digits = 3) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  return fmt::format("{:.{}f}", value, std::clamp(digits - 1 - magnitude, 0, 6));
}

/// The median, with "~" before an estimate.
[[nodiscard]] inline std::string time_text(const Timing& timing) {
  return (timing.is_estimate ? "~" : "") + figure(timing.ms, timing.ms < 1 ? 3 : 4);
}

[[nodiscard]] inline std::string busy_text(double others_cores) {
  return fmt::format("other processes took {:.1f} cores, so these times are unreliable", others_cores);
}

/// As `--size` reads it: "1024", "40M", "2^28" or "2^28-3".
[[nodiscard]] inline std::string size_text(std::uint64_t size) {
  constexpr std::uint64_t million = 1'000'000;
  if (size >= million && size % million == 0) return fmt::format("{}M", size / million);
  if (size >= million && std::has_single_bit(size)) return fmt::format("2^{}", std::countr_zero(size));
  constexpr std::uint64_t most_short = 3;
  if (size >= million && std::bit_width(size + most_short) > std::bit_width(size)) {
    return fmt::format("2^{}-{}", std::bit_width(size), std::bit_ceil(size) - size);
  }
  return std::to_string(size);
}

}  // namespace weft::harness

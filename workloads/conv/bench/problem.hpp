#pragma once

// What the benchmarks compute and how they check it. The host and the device share all that is constexpr.

#include "support/seeded_value.hpp"

#include <weft/kernels/conv.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::workloads::conv {

using kernels::ConvOperands;
using kernels::ConvSides;

/// The output's element `index` by the definition, in double.
[[nodiscard]] constexpr double exact_output(const float* input, ConvSides sides, const float* filter, ConvSides taps,
                                            std::size_t index) {
  // Before an axis begins, these wrap to beyond its end.
  const std::size_t left = index % sides.width - taps.width / 2;
  const std::size_t top = index / sides.width % sides.height - taps.height / 2;
  const std::size_t front = index / sides.width / sides.height - taps.depth / 2;
  double sum = 0;
  for (std::size_t z = front; z != front + taps.depth; ++z) {
    for (std::size_t y = top; y != top + taps.height; ++y, filter += taps.width) {
      if (z >= sides.depth || y >= sides.height) continue;
      const float* row = input + (z * sides.height + y) * sides.width;
      for (std::size_t tap = 0; tap < taps.width; ++tap) {
        if (left + tap < sides.width) sum += static_cast<double>(filter[tap]) * row[left + tap];
      }
    }
  }
  return sum;
}

/// False for NaN.
[[nodiscard]] constexpr bool is_close(float found, float expected, float tolerance) {
  return found - expected <= tolerance && expected - found <= tolerance;
}

/// A seeded input and filter, both uniform in [-1, 1).
struct Problem {
  ConvSides sides;
  ConvSides filter_sides;
  std::uint64_t seed = 1;

  [[nodiscard]] constexpr float input(std::size_t index) const { return seeded_value(seed, 2 * index); }

  [[nodiscard]] std::vector<float> filter() const {
    std::vector<float> weights(filter_sides.count());
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = seeded_value(seed, 2 * i + 1);
    return weights;
  }

  /// How far an output may be from `exact_output`: 2^-20 of the largest sum that the filter can give. Summing in float
  /// stays well within that, and operands cut to TF32 or half precision do not.
  [[nodiscard]] float tolerance() const {
    float largest_sum = 0;
    for (const float weight : filter()) largest_sum += weight < 0 ? -weight : weight;
    return largest_sum * 0x1p-20F;
  }
};

}  // namespace weft::workloads::conv

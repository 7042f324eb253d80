#pragma once

// A filter as a kernel's parameter. Its rows are padded to an even length, so that weights load in pairs.

#include <weft/kernels/conv.hpp>

#include <algorithm>
#include <cstring>
#include <span>

namespace weft::kernels::conv {

__host__ __device__ constexpr int pairs_for(int taps) { return (taps + 1) / 2; }

inline void copy_in_pairs(std::span<const float> weights, int taps, float2* pairs) {
  for (std::size_t first = 0; first < weights.size(); first += taps, pairs += pairs_for(taps)) {
    std::memcpy(pairs, &weights[first], taps * sizeof(float));
  }
}

template <int Side>
struct FilterCube {
  float2 pairs[Side][Side][pairs_for(Side)];
};

/// As many of a filter's planes as fit the 4 KiB of parameters that every toolkit allows, beside the other parameters.
/// A deeper filter takes several kernels, each of which carries on from the sums of the one before.
struct FilterSlab {
  static constexpr int capacity = 496;

  int planes, rows, taps;
  int first_offset;  ///< From an output's plane to the input's plane under the slab's first.
  bool carries_on;
  float2 pairs[capacity];
};

/// Calls `enqueue(slab)` for each slab, front to back.
template <class Enqueue>
void for_each_slab(const ConvOperands& operands, const Enqueue& enqueue) {
  const auto depth = static_cast<int>(operands.filter_sides.depth);
  const auto rows = static_cast<int>(operands.filter_sides.height);
  const auto taps = static_cast<int>(operands.filter_sides.width);
  const int most_planes = FilterSlab::capacity / (rows * pairs_for(taps));
  for (int first = 0; first < depth; first += most_planes) {
    FilterSlab slab{std::min(most_planes, depth - first), rows, taps, first - depth / 2, first > 0, {}};
    copy_in_pairs(operands.filter.subspan(first * rows * taps, slab.planes * rows * taps), taps, slab.pairs);
    enqueue(slab);
  }
}

}  // namespace weft::kernels::conv

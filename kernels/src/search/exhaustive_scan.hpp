#pragma once

// The exhaustive search of one tile, for a CPU task and for a CUDA thread alike.

#include "search/tables.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

namespace weft::kernels::search {

WEFT_SEARCH_INLINE std::uint64_t tile_of(const Screen& screen, std::uint64_t number) {
  return number / screen.period_points * screen.period_tiles + number % screen.period_points / screen.tile_points;
}

WEFT_SEARCH_INLINE std::array<double, Screen::width> weighted_indices(const Tables& tables, std::uint64_t number) {
  std::array<double, Screen::width> sums{};
  for (unsigned j = 0; j < tables.problem.variable_count; ++j) {
    const std::uint64_t r = number / tables.strides[j];
    number -= r * tables.strides[j];
    for (unsigned c = 0; c < Screen::width; ++c) sums[c] += tables.screen.weights[j][c] * static_cast<double>(r);
  }
  return sums;
}

/// 1 or 0. It has no branch, so that a group's tests become vector instructions.
WEFT_SEARCH_INLINE unsigned passes(const Screen::Group& group, unsigned i, const Screen::Sums& sums,
                                   const Screen::Sums& radii) {
  unsigned all = 1;
  for (unsigned c = 0; c < Screen::width; ++c) all &= std::fabs(sums[c] + group.terms[c][i]) <= radii[c] ? 1U : 0U;
  return all;
}

WEFT_SEARCH_INLINE bool any_passes(const Screen::Group& group, const Screen::Sums& sums, const Screen::Sums& radii) {
  unsigned passed = 0;
#ifdef __CUDACC__
  // nvcc loads 16 bytes at a time only through its vector types.
  static_assert(Screen::group_points % 4 == 0);
  Screen::Group loaded;
#pragma unroll
  for (unsigned i = 0; i < Screen::group_points; i += 4) {
    for (unsigned c = 0; c < Screen::width; ++c) {
      const float4 four = __ldg(reinterpret_cast<const float4*>(&group.terms[c][i]));
      memcpy(&loaded.terms[c][i], &four, sizeof(four));
    }
    for (unsigned k = 0; k < 4; ++k) passed |= passes(loaded, i + k, sums, radii);
  }
#else
  for (unsigned i = 0; i < Screen::group_points; ++i) passed |= passes(group, i, sums, radii);
#endif
  return passed != 0;
}

/// An `offer` that sets a point's byte.
struct FlagSetter {
  std::uint8_t* flags;
  std::uint64_t first_point;

  WEFT_SEARCH_INLINE bool operator()(std::uint64_t number) const {
    flags[number - first_point] = 1;
    return true;
  }
};

/// Calls `offer(number)` for each hit that is in both `tile` and `range`, in order. Returns false as soon as that does.
template <class Offer>
WEFT_SEARCH_INLINE bool scan_tile(const Tables& tables, std::uint64_t tile, Range range, Offer&& offer) {
  const Screen& screen = tables.screen;
  const std::uint64_t period_begin = tile / screen.period_tiles * screen.period_points;
  const std::uint64_t first = period_begin + tile % screen.period_tiles * screen.tile_points;
  std::uint64_t end = first + screen.tile_points;
  if (end > period_begin + screen.period_points) end = period_begin + screen.period_points;
  if (end > range.end) end = range.end;
  const auto from = static_cast<unsigned>(range.begin > first ? range.begin - first : 0);
  const auto to = static_cast<unsigned>(end - first);

  const auto at_first = weighted_indices(tables, first);
  const Screen::Sums radii = screen.radii;
  Screen::Sums sums{};
  for (unsigned c = 0; c < Screen::width; ++c) sums[c] = static_cast<float>(at_first[c] - screen.centres[c]);

  for (unsigned g = from / Screen::group_points; g * Screen::group_points < to; ++g) {
    const Screen::Group& group = screen.groups[g];
    if (!any_passes(group, sums, radii)) continue;
    for (unsigned i = 0; i < Screen::group_points; ++i) {
      const unsigned point = g * Screen::group_points + i;
      if (point < from || point >= to || passes(group, i, sums, radii) == 0) continue;
      if (matches(tables.problem, first + point) && !offer(first + point)) return false;
    }
  }
  return true;
}

}  // namespace weft::kernels::search

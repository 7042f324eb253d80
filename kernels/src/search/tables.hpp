#pragma once

// A plan as plain data, the same on the host and on the device. Variable j's "index" is its r in start + r·step.

#include <weft/kernels/detail/search_problem.hpp>

#include <array>
#include <cstdint>

namespace weft::kernels::search {

/// Real indices, [low, high].
struct Interval {
  double low;
  double high;
};

/// Bounds on one variable's index, given the indices r before it. At every hit and for each b < count, it is within
/// radii[b] of centres[b] + Σ weights[j][b]·r[j], however that sum is rounded.
struct Bounds {
  static constexpr unsigned most_derived = 32;
  static constexpr unsigned capacity = most_constraints + most_derived;
  using Column = std::array<double, capacity>;

  unsigned count;
  Column centres;
  Column radii;
  std::array<Column, most_variables - 1> weights;
};

/// The exhaustive search's first test of a point: a few constraints, in float, with the sum hoisted.
///
/// A tile is a run of points in which only the last variables change. Constraint c's sum is its value at the tile's
/// first point plus a term that is the same in every tile, and at every hit it is within radii[c] of zero.
struct Screen {
  static constexpr unsigned width = 4;
  static constexpr unsigned group_points = 16;
  static constexpr unsigned most_tile_points = 2560;
  using Sums = std::array<float, width>;

  struct alignas(16) Group {
    std::array<std::array<float, group_points>, width> terms;
  };

  /// The grid is cut into periods, and each period into tiles, of which the last may be short.
  std::uint64_t period_points;
  std::uint64_t period_tiles;
  std::uint64_t tile_points;
  std::array<std::array<double, width>, most_variables> weights;  ///< By variable, for one step of its index.
  std::array<double, width> centres;
  Sums radii;
  std::array<Group, most_tile_points / group_points> groups;
};

struct Tables {
  Problem problem;
  std::array<std::uint64_t, most_variables> strides;  ///< The points that one step of each index passes.
  std::array<Bounds, most_variables> bounds;          ///< Only in a pruned plan.
  Screen screen;                                      ///< Only in an exhaustive plan.
};

/// Each needs `problem` and `strides` filled in, and the rest zero.
void derive_bounds(Tables& tables);
void derive_screen(Tables& tables);

}  // namespace weft::kernels::search

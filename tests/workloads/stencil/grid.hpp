#pragma once

#include "stencil/steps.hpp"
#include "support/random_values.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace weft::testing {

using workloads::stencil_workload::Sides;

/// The stencil from its definition, in the arithmetic of `Real`.
template <class Real, class T>
std::vector<Real> by_definition(const std::vector<T>& input, const Sides& sides, std::size_t steps) {
  const auto [planes, rows, columns] = sides;
  std::vector<Real> grid(input.begin(), input.end());
  for (std::size_t step = 0; step < steps; ++step) {
    const std::vector<Real> old = grid;
    for (std::size_t z = 1; z + 1 < planes; ++z) {
      for (std::size_t y = 1; y + 1 < rows; ++y) {
        for (std::size_t x = 1, i = (z * rows + y) * columns + 1; x + 1 < columns; ++x, ++i) {
          grid[i] = static_cast<Real>(0.8) * (old[i - 1] + old[i + 1] + old[i - columns] + old[i + columns] +
                                              old[i - rows * columns] + old[i + rows * columns]);
        }
      }
    }
  }
  return grid;
}

/// A random grid, and what some steps make of it.
template <class T>
struct Grid {
  Grid(const Sides& grid_sides, std::size_t step_count)
      : sides(grid_sides),
        steps(step_count),
        input(random_values<T>(sides[0] * sides[1] * sides[2], sides[0] + 5 * sides[2])),
        output(input.size(), std::numeric_limits<T>::quiet_NaN()),
        exact(by_definition<T>(input, sides, steps)),
        in_double(by_definition<double>(input, sides, steps)) {}

  /// Checks `output`, and poisons it for the next run.
  void expect_right(const std::string& side) {
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < output.size(); ++i) {
      error += (output[i] - in_double[i]) * (output[i] - in_double[i]);
      norm += in_double[i] * in_double[i];
    }
    EXPECT_TRUE(output == exact && std::sqrt(error) <= 1e-5 * std::sqrt(norm))
        << side << ", " << steps << " steps on " << sides[0] << " x " << sides[1] << " x " << sides[2] << " of "
        << sizeof(T) << " bytes: error " << std::sqrt(error / norm);
    std::ranges::fill(output, std::numeric_limits<T>::quiet_NaN());
  }

  Sides sides;
  std::size_t steps;
  std::vector<T> input;
  std::vector<T> output;
  std::vector<T> exact;
  std::vector<double> in_double;
};

/// Empty, flat, odd and unequal, with rows shorter and longer than a vector or a warp.
inline std::vector<Sides> awkward_sides() {
  return {{0, 0, 0}, {4, 0, 4},  {1, 1, 1}, {1, 9, 8},   {9, 1, 8},    {9, 8, 1},    {2, 2, 2},  {5, 6, 2},
          {3, 3, 3}, {7, 40, 3}, {6, 9, 4}, {19, 5, 16}, {10, 11, 17}, {9, 17, 132}, {4, 3, 259}};
}

}  // namespace weft::testing

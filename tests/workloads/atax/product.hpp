#pragma once

#include "support/random_values.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <span>

namespace weft::testing {

/// A random matrix and vector, and y = Aᵀ(A·x) from the definition, in double.
template <class T>
struct Product {
  Product(std::size_t row_count, std::size_t column_count)
      : rows(row_count),
        columns(column_count),
        a(random_values<T>(rows * columns, 3 * rows + columns)),
        x(random_values<T>(columns, 7)),
        y(columns, std::numeric_limits<T>::quiet_NaN()),
        expected(columns) {
    for (std::size_t i = 0; i < rows; ++i) {
      double dot = 0;
      for (std::size_t j = 0; j < columns; ++j) dot += double{a[i * columns + j]} * x[j];
      for (std::size_t j = 0; j < columns; ++j) expected[j] += a[i * columns + j] * dot;
    }
  }

  /// Checks `y`, and poisons it for the next run.
  void expect_right(const std::string& side) {
    double error = 0;
    double norm = 0;
    for (std::size_t j = 0; j < columns; ++j) {
      error += (y[j] - expected[j]) * (y[j] - expected[j]);
      norm += expected[j] * expected[j];
      y[j] = std::numeric_limits<T>::quiet_NaN();
    }
    EXPECT_LE(std::sqrt(error), (sizeof(T) == sizeof(float) ? 1e-5 : 1e-12) * std::sqrt(norm))
        << side << " on " << rows << " x " << columns << " of " << sizeof(T) << " bytes";
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<T> a;
  std::vector<T> x;
  std::vector<T> y;
  std::vector<double> expected;
};

using Shapes = std::vector<std::pair<std::size_t, std::size_t>>;

}  // namespace weft::testing

#pragma once

// The tests' input and the plain serial scan that judges their output, for both the CPU and CUDA.

#include "support/seeded_value.hpp"

#include <weft/kernels/scan.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::workloads::scan {

struct InputRecipe {
  bool is_ones = false;
  std::uint64_t seed = 1;

  /// Integers take all their bits, so their sums wrap. Floats are the steps between random heights, so their sums stay
  /// small and are exact in any order: a library's long chain of additions is held to the same standard as a tree.
  template <class T>
  [[nodiscard]] constexpr T element(std::uint64_t index) const {
    if (is_ones) return T{1};
    if constexpr (std::is_floating_point_v<T>) {
      return (static_cast<T>(bits(index + 1) >> 56) - static_cast<T>(bits(index) >> 56)) / 8;
    } else {
      return static_cast<T>(bits(index));
    }
  }

  [[nodiscard]] constexpr std::uint64_t bits(std::uint64_t index) const {
    return mixed(mixed(seed) + index * 0x9E3779B97F4A7C15);
  }
};

/// What a right output is. Integers are exact, and so are floats until a sum of ones passes the last whole float.
struct Criterion {
  kernels::ScanKind kind = kernels::ScanKind::exclusive;
  double relative_error = 0;  ///< Allowed to floats beyond that.
};

/// The worst relative error of a sum of `count` positive floats, none of which passes through more than `roundings`
/// float roundings. It allows as well for `count` roundings in double on each side of the comparison.
[[nodiscard]] inline double worst_relative_error(std::size_t roundings, std::size_t count) {
  const double exponent = static_cast<double>(roundings) * 0x1p-24 + static_cast<double>(count) * 0x1p-52;
  return std::expm1(std::fmin(exponent, 64));  // Beyond that no float sum can grow.
}

inline constexpr std::size_t no_mismatch = SIZE_MAX;

template <class T>
struct Mismatch {
  std::size_t index = no_mismatch;
  T found{};
  kernels::ScanSum<T> expected{};
};

/// The first wrong output from `begin` up to `end`, given the `sum` of the input before `begin`.
template <class T>
constexpr Mismatch<T> first_mismatch(const T* input, const T* output, std::size_t begin, std::size_t end,
                                     kernels::ScanSum<T> sum, Criterion criterion) {
  for (std::size_t i = begin; i < end; ++i) {
    const auto before = sum;
    sum += input[i];
    const auto expected = criterion.kind == kernels::ScanKind::inclusive ? sum : before;
    bool is_right = output[i] == expected;
    if constexpr (std::is_floating_point_v<T>) {
      const double allowed = expected > 0x1p24 ? expected * criterion.relative_error : 0;
      is_right = output[i] >= expected - allowed && output[i] <= expected + allowed;
    }
    if (!is_right) return {i, output[i], expected};
  }
  return {};
}

}  // namespace weft::workloads::scan

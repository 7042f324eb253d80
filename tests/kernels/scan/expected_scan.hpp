#pragma once

#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/kernels/scan.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace weft::testing {

using kernels::ScanKind;
using ScannedTypes = ::testing::Types<std::uint32_t, std::uint64_t, float, double>;
inline constexpr std::array both_kinds{ScanKind::exclusive, ScanKind::inclusive};

/// Integers whose sums wrap. Floats are small whole numbers of either sign, whose sums are exact in any order, so that
/// one misplaced element shows.
template <class T>
std::vector<T> exactly_summable(std::size_t size) {
  std::mt19937_64 random(size);
  std::vector<T> values(size);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(random() % 201) - 100;
    } else {
      value = static_cast<T>(random());
    }
  }
  return values;
}

template <class T>
std::vector<T> expected_scan(std::span<const T> input, ScanKind kind, T before = {}) {
  std::vector<T> sums(input.size());
  if (kind == ScanKind::inclusive) {
    std::inclusive_scan(input.begin(), input.end(), sums.begin(), std::plus<T>(), before);
  } else {
    std::exclusive_scan(input.begin(), input.end(), sums.begin(), before);
  }
  return sums;
}

template <class T>
::testing::AssertionResult same_elements(const std::vector<T>& found, const std::vector<T>& expected) {
  const auto [wrong, right] = std::mismatch(found.begin(), found.end(), expected.begin(), expected.end());
  if (found.size() != expected.size()) return ::testing::AssertionFailure() << "the sizes differ";
  if (wrong == found.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "element " << wrong - found.begin() << " of " << found.size() << " is "
                                       << *wrong << ", not " << *right;
}

/// Positive floats with all their digits in use, so that nearly every addition rounds.
inline std::vector<float> fractions(std::size_t size) {
  std::mt19937 random(1);
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>((random() >> 8) + 1) * 0x1p-24F;
  return values;
}

inline ::testing::AssertionResult within_stated_error(const std::vector<float>& inclusive_sums,
                                                      const std::vector<float>& positive_input) {
  double sum = 0;
  for (std::size_t i = 0; i < positive_input.size(); ++i) {
    sum += positive_input[i];
    if (std::abs(inclusive_sums[i] - sum) <= sum * kernels::scan_roundings * 0x1p-24) continue;
    return ::testing::AssertionFailure() << "element " << i << " is " << inclusive_sums[i] << ", not " << sum;
  }
  return ::testing::AssertionSuccess();
}

/// Signed integers at and beside their limits.
template <class T>
std::vector<T> extremes(std::size_t size) {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 5> choices{Limits::min(), Limits::max(), Limits::min() + 1, -1, 0};
  std::mt19937 random(2);
  std::vector<T> values(size);
  for (T& value : values) value = choices[random() % choices.size()];
  return values;
}

template <class T>
std::vector<T> wrapping_inclusive_sums(std::vector<T> values) {
  for (std::size_t i = 1; i < values.size(); ++i) __builtin_add_overflow(values[i - 1], values[i], &values[i]);
  return values;
}

/// Where a scan's spans lie in one array, so that comparing the whole array also finds a stray write.
struct Placement {
  std::size_t size;
  std::size_t input_at;
  std::size_t output_at;

  /// The spans are apart, and begin so many elements past a multiple of 64.
  static Placement apart(std::size_t size, std::size_t input_offset, std::size_t output_offset) {
    return {size, 64 + input_offset, (size / 64 + 4) * 64 + output_offset};
  }
  static Placement in_place(std::size_t size, std::size_t offset) { return {size, 64 + offset, 64 + offset}; }

  [[nodiscard]] std::size_t array_size() const { return output_at + size + 64; }
  template <class T>
  [[nodiscard]] std::span<const T> input(const T* array) const {
    return {array + input_at, size};
  }
  template <class T>
  [[nodiscard]] std::span<T> output(T* array) const {
    return {array + output_at, size};
  }
  template <class T>
  [[nodiscard]] std::vector<T> scanned(std::vector<T> array, ScanKind kind, T before = {}) const {
    std::ranges::copy(expected_scan(input(array.data()), kind, before), output(array.data()).begin());
    return array;
  }

  friend std::ostream& operator<<(std::ostream& out, const Placement& at) {
    return out << at.size << " elements from index " << at.input_at << " to index " << at.output_at;
  }
};

}  // namespace weft::testing

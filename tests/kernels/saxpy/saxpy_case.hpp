#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <span>
#include <vector>

namespace weft::testing {

/// x, y and the result as three stretches of one array, so that a stray write changes something that is compared.
struct SaxpyCase {
  static constexpr float a = -2.3F;
  static constexpr std::size_t gap = 32;

  /// Each offset is in floats, under 16. With `is_in_place` the result is y.
  SaxpyCase(std::size_t floats, std::size_t x_offset, std::size_t y_offset, std::size_t result_offset, bool is_in_place)
      : size(floats),
        x(gap + x_offset),
        y(gap + stretch() + y_offset),
        result(is_in_place ? y : gap + 2 * stretch() + result_offset),
        memory(gap + 3 * stretch()) {
    std::minstd_rand random(size + 1);
    std::ranges::generate(memory, [&] { return std::uniform_real_distribution<float>(-100, 100)(random); });
    expected = memory;
    for (std::size_t i = 0; i < size; ++i) {
      const volatile float product = a * memory[x + i];  // Rounded, whatever the compiler's flags.
      expected[result + i] = product + memory[y + i];
    }
  }

  [[nodiscard]] std::size_t stretch() const { return (size / gap + 2) * gap; }

  /// Calls `saxpy(a, x, y, result, rest...)` on `copy`, which holds what `memory` does.
  template <class Saxpy, class... Rest>
  void call(Saxpy saxpy, std::span<float> copy, Rest... rest) const {
    saxpy(a, copy.subspan(x, size), copy.subspan(y, size), copy.subspan(result, size), rest...);
  }

  [[nodiscard]] ::testing::AssertionResult is_right() const {
    const auto [found, wanted] = std::ranges::mismatch(memory, expected);
    if (found == memory.end()) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "size " << size << ", x at " << x << ", y at " << y << ", result at "
                                         << result << ": float " << found - memory.begin() << " is " << *found
                                         << ", not " << *wanted;
  }

  std::size_t size;
  std::size_t x;
  std::size_t y;
  std::size_t result;
  std::vector<float> memory;
  std::vector<float> expected;
};

}  // namespace weft::testing

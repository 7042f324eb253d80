#pragma once

// The tests' input and the plain serial selection that judges their output, for both the CPU and CUDA.

#include "scan/bench/problem.hpp"

#include <cstddef>
#include <cstdint>

namespace weft::workloads::compaction {

/// Of the input, and of the output: an index must fit too.
using Element = std::uint32_t;

struct Problem {
  bool picks_repeats = false;
  std::size_t size = 0;
  scan::InputRecipe recipe{};

  /// 0 to 3, or all ones. It is made afresh for a check, which therefore sees a spoilt input too.
  [[nodiscard]] constexpr Element element(std::size_t index) const {
    return recipe.is_ones ? 1 : static_cast<Element>(recipe.bits(index) >> 62);
  }

  [[nodiscard]] constexpr bool picks(std::size_t index) const {
    return picks_repeats ? index + 1 < size && element(index) == element(index + 1) : element(index) != 0;
  }

  [[nodiscard]] constexpr std::size_t count(std::size_t begin, std::size_t end) const {
    std::size_t picked = 0;
    for (std::size_t i = begin; i < end; ++i) picked += picks(i) ? 1 : 0;
    return picked;
  }

  /// The first wrong result of the indices from `begin` up to `end`, whose results begin at `place`.
  [[nodiscard]] constexpr scan::Mismatch<Element> first_mismatch(const Element* output, std::size_t begin,
                                                                 std::size_t end, std::size_t place) const {
    for (std::size_t i = begin; i < end; ++i) {
      if (!picks(i)) continue;
      const Element expected = picks_repeats ? static_cast<Element>(i) : element(i);
      if (output[place] != expected) return {place, output[place], expected};
      ++place;
    }
    return {};
  }
};

/// What the serial selection found for a part of the input.
struct CheckedPart {
  std::size_t count = 0;
  scan::Mismatch<Element> first_wrong{};
};

}  // namespace weft::workloads::compaction

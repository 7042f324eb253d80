#pragma once

// The CPU's tiles and bins. The bins are one line of words for each column of tiles, then one for each row; bit i of a
// line says that circle i may reach it.

#include <cstddef>

namespace weft::kernels::render {

inline constexpr int tile_side = 64;
inline constexpr std::size_t word_bits = 64;
/// Circles are binned a group at a time, which fills one cache line of each line of the bins.
inline constexpr std::size_t group_words = 8;
inline constexpr std::size_t group_circles = group_words * word_bits;
inline constexpr std::size_t part_circles = 8 * group_circles;

constexpr std::size_t line_words(std::size_t circles) {
  return (circles + group_circles - 1) / group_circles * group_words;
}

}  // namespace weft::kernels::render

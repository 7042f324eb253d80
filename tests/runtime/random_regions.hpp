#pragma once

#include <weft/launch_options.hpp>

#include <array>
#include <random>
#include <span>
#include <vector>

namespace weft::testing {

/// Regions of an array, and the same as lists of indices.
struct RandomRegions {
  /// Up to `most`: short, long and strided ones. Many are tiles of one grid, and so come again and again.
  RandomRegions(std::span<const std::uint64_t> memory, std::size_t most, std::mt19937_64& random) {
    const auto below = [&](std::size_t limit) { return random() % limit; };
    for (std::size_t left = below(most + 1); left != 0; --left) {
      std::size_t first = below(memory.size());
      std::size_t width = below(below(4) == 0 ? memory.size() : 4);
      std::size_t rows = 1;
      std::size_t stride = 0;
      if (const std::size_t kind = below(4); kind == 0) {
        first = first / 64 * 64 + below(4) * 4;
        width = rows = 4;
        stride = 16;
      } else if (kind == 1) {
        stride = std::array{16, 16, 7, 3, 0}.at(below(5));
        width = below(9);
        rows = below(12);
      }
      width = std::min(width, memory.size() - first);
      while (rows > 1 && first + (rows - 1) * stride + width > memory.size()) --rows;
      const auto first_row = memory.subspan(first, width);
      regions.push_back(rows == 1 ? Region(first_row) : Region::strided(first_row, rows, stride));
      for (std::size_t cell = 0; cell < rows * width; ++cell)
        cells.push_back(first + cell / width * stride + cell % width);
    }
  }

  std::vector<Region> regions;
  std::vector<std::size_t> cells;
};

}  // namespace weft::testing

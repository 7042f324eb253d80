#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"
#include "render/cpu_tiling.hpp"

#include <algorithm>
#include <array>

namespace weft::kernels::render {
namespace {

using GroupBits = std::array<std::uint64_t, group_words>;

/// Each circle flips its bit where its lines begin and where they end, and a scan by exclusive or fills in the lines
/// between. So a circle costs the same whatever its size.
void bin_group(std::span<const Circle> group, Extent extent, std::uint64_t* first_line, std::size_t stride) {
  const TileGrid grid = tile_grid(extent);
  const int lines = grid.columns + grid.rows;
  std::array<GroupBits, 2 * max_side / tile_side + 1> flips;
  std::fill_n(flips.begin(), lines + 1, GroupBits{});

  for (std::size_t i = 0; i < group.size(); ++i) {
    const auto [columns, rows] = tiles_reached(group[i].x, group[i].y, group[i].radius, extent, tile_side);
    for (const int line : {columns.begin, columns.end, grid.columns + rows.begin, grid.columns + rows.end}) {
      flips[line][i / word_bits] ^= std::uint64_t{1} << (i % word_bits);
    }
  }

  GroupBits inside{};
  for (int line = 0; line < lines; ++line) {
    for (std::size_t word = 0; word < group_words; ++word) inside[word] ^= flips[line][word];
    std::copy(inside.begin(), inside.end(), first_line + line * stride);
  }
}

}  // namespace

TileGrid tile_grid(Extent extent) { return {extent, tile_side}; }

std::size_t bin_words(std::size_t circles, Extent extent) {
  const TileGrid grid = tile_grid(extent);
  return line_words(circles) * (grid.columns + grid.rows);
}

std::size_t bin_parts(std::size_t circles) { return (circles + part_circles - 1) / part_circles; }

void bin_circles(std::span<const Circle> circles, Extent extent, std::size_t part, std::span<std::uint64_t> bins) {
  const std::size_t end = std::min(circles.size(), (part + 1) * part_circles);
  for (std::size_t first = part * part_circles; first < end; first += group_circles) {
    bin_group(circles.subspan(first, std::min(group_circles, end - first)), extent, &bins[first / word_bits],
              line_words(circles.size()));
  }
}

}  // namespace weft::kernels::render

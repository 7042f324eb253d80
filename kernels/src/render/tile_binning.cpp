#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"
#include "render/cpu_tiling.hpp"

#define WEFT_NO_AVX512
#include "vector_dispatch.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::render::HWY_NAMESPACE {
namespace {

using GroupBits = std::array<std::uint64_t, group_words>;

/// Each circle flips its bit where its lines begin and where they end, and a scan by exclusive or fills in the lines
/// between. So a circle costs the same whatever its size.
HWY_FLATTEN void bin_group(std::span<const Circle> group, Extent extent, std::uint64_t* first_line,
                           std::size_t stride) {
  const TileGrid grid = tile_grid(extent);
  const int lines = grid.columns + grid.rows;
  std::array<GroupBits, 2 * max_side / tile_side + 1> flips;
  std::fill_n(flips.begin(), lines + 1, GroupBits{});

  // In a loop of its own, which the compiler vectorises.
  std::array<std::array<int, group_circles>, 4> ends;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Box box = tiles_reached(group[i].x, group[i].y, group[i].radius, extent, tile_side);
    ends[0][i] = box.columns.begin;
    ends[1][i] = box.columns.end;
    ends[2][i] = grid.columns + box.rows.begin;
    ends[3][i] = grid.columns + box.rows.end;
  }
  // Neighbouring steps use different words, so that they do not wait for each other's stores.
  for (std::size_t bit = 0; bit < word_bits; ++bit) {
    for (std::size_t i = bit, word = 0; i < group.size(); i += word_bits, ++word) {
      for (const auto& end : ends) flips[end[i]][word] ^= std::uint64_t{1} << bit;
    }
  }

  GroupBits inside{};
  for (int line = 0; line < lines; ++line) {
    for (std::size_t word = 0; word < group_words; ++word) inside[word] ^= flips[line][word];
    std::copy(inside.begin(), inside.end(), first_line + line * stride);
  }
}

}  // namespace
}  // namespace weft::kernels::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels::render {

TileGrid tile_grid(Extent extent) { return {extent, tile_side}; }

std::size_t bin_words(std::size_t circles, Extent extent) {
  const TileGrid grid = tile_grid(extent);
  return line_words(circles) * (grid.columns + grid.rows);
}

std::size_t bin_parts(std::size_t circles) { return (circles + part_circles - 1) / part_circles; }

void bin_circles(std::span<const Circle> circles, Extent extent, std::size_t part, std::span<std::uint64_t> bins,
                 InstructionSet set) {
  const auto bin = WEFT_VERSION_FOR(set, bin_group);
  const std::size_t end = std::min(circles.size(), (part + 1) * part_circles);
  for (std::size_t first = part * part_circles; first < end; first += group_circles) {
    bin(circles.subspan(first, std::min(group_circles, end - first)), extent, &bins[first / word_bits],
        line_words(circles.size()));
  }
}

}  // namespace weft::kernels::render
#endif

#include "search/exhaustive_scan.hpp"
#include "search/slabs.hpp"
#include "search/tables.hpp"

#include <algorithm>
#include <cmath>

namespace weft::kernels::search {
namespace {

// Of 1 + |centre|. Rounding the tile's sum, the term, their sum and the radius to float loses up to 2^-24 of that each.
constexpr double float_margin = 0x1p-21;

/// Tiles take whole the axes that fit, and as many values of the one before them as fit too.
void choose_tiles(Tables& tables) {
  unsigned cut = 0;
  while (tables.strides[cut] > Screen::most_tile_points) ++cut;
  const std::uint64_t stride = tables.strides[cut];
  Screen& screen = tables.screen;
  screen.period_points = stride * tables.problem.axes[cut].count;
  screen.tile_points = std::min(screen.period_points, Screen::most_tile_points / stride * stride);
  screen.period_tiles = (screen.period_points - 1) / screen.tile_points + 1;
}

}  // namespace

void derive_screen(Tables& tables) {
  const Problem& problem = tables.problem;
  Screen& screen = tables.screen;
  choose_tiles(tables);

  // The thinnest slabs let the fewest points through. An all-zero one passes them all.
  std::vector<Slab> slabs = slabs_of(problem);
  std::ranges::sort(slabs, {}, &Slab::radius);
  slabs.resize(Screen::width);
  for (unsigned c = 0; c < Screen::width; ++c) {
    screen.centres[c] = slabs[c].centre;
    screen.radii[c] = static_cast<float>(slabs[c].radius + float_margin * (1 + std::fabs(slabs[c].centre)));
    for (unsigned j = 0; j < problem.variable_count; ++j) {
      screen.weights[j][c] = slabs[c].normal[j] / index_scale(problem.axes[j]);
    }
  }

  for (std::uint64_t point = 0; point < screen.tile_points; ++point) {
    const auto sums = weighted_indices(tables, point);
    for (unsigned c = 0; c < Screen::width; ++c) {
      screen.groups[point / Screen::group_points].terms[c][point % Screen::group_points] = static_cast<float>(sums[c]);
    }
  }
}

}  // namespace weft::kernels::search

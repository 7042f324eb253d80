#include "render/tile_jobs.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace weft::workloads::render {

void require_drawable(std::size_t circles, Extent extent, std::size_t floats) {
  using kernels::render::max_side;
  using std::to_string;
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument("cannot draw an image of " + to_string(extent.width) + "x" + to_string(extent.height) +
                                ": " + cause);
  };
  if (std::min(extent.width, extent.height) < 1 || std::max(extent.width, extent.height) > max_side) {
    refuse("each side must be from 1 to " + to_string(max_side));
  }
  if (floats != extent.floats()) refuse("it has " + to_string(extent.floats()) + " floats, not " + to_string(floats));
  if (circles > std::size_t{std::numeric_limits<int>::max()}) refuse("there must be fewer than 2^31 circles");
}

std::vector<Range> split_into_jobs(int tiles, int tile_jobs) {
  const std::int64_t count = std::min(tiles, tile_jobs);
  std::vector<Range> jobs;
  jobs.reserve(count);
  for (std::int64_t job = 0; job < count; ++job) {
    jobs.push_back({static_cast<int>(job * tiles / count), static_cast<int>((job + 1) * tiles / count)});
  }
  return jobs;
}

std::vector<Region> regions_of(Range tiles, kernels::render::TileGrid grid, Extent extent,
                               std::span<const float> image) {
  using kernels::render::channels;
  std::vector<Region> regions;
  for (int tile = tiles.begin; tile < tiles.end;) {
    const int column = tile % grid.columns;
    const int whole_rows = column == 0 ? (tiles.end - tile) / grid.columns : 0;
    const int bottom = tile / grid.columns * grid.side;
    const int top = std::min(bottom + std::max(whole_rows, 1) * grid.side, extent.height);
    if (whole_rows > 0) {
      regions.emplace_back(image.subspan(extent.floats_in(bottom), extent.floats_in(top - bottom)));
      tile += whole_rows * grid.columns;
      continue;
    }
    const int count = std::min(grid.columns - column, tiles.end - tile);
    const int left = column * grid.side;
    const int width = std::min(count * grid.side, extent.width - left);
    regions.reserve(regions.size() + grid.side);
    for (int y = bottom; y < top; ++y) {
      regions.emplace_back(image.subspan(extent.floats_in(y) + left * channels, width * channels));
    }
    tile += count;
  }
  return regions;
}

}  // namespace weft::workloads::render

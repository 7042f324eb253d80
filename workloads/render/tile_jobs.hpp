#pragma once

// What the tiled renderer's launches have in common on every device.

#include <weft/kernels/render.hpp>
#include <weft/launch_options.hpp>

#include <span>
#include <string>
#include <vector>

namespace weft::workloads::render {

using kernels::render::Extent;
using kernels::render::Range;

/// The memory of one frame, which its launches capture.
template <class Word>
struct TiledFrame {
  std::span<const kernels::render::Circle> circles;
  Extent extent;
  std::span<float> image;
  std::span<Word> bins;
};

/// Throws the `std::invalid_argument` that `draw_circles` promises.
void require_drawable(std::size_t circles, Extent extent, std::size_t floats);

/// The tiles of each job: runs of equal length, within one, that cover [0, tiles).
[[nodiscard]] std::vector<Range> split_into_jobs(int tiles, int tile_jobs);

/// The parts of `image` that `tiles` cover, and no more.
[[nodiscard]] std::vector<Region> regions_of(Range tiles, kernels::render::TileGrid grid, Extent extent,
                                             std::span<const float> image);

[[nodiscard]] inline std::string step_name(const LaunchOptions& whole, const char* step) {
  return whole.name.empty() ? step : whole.name + ": " + step;
}

}  // namespace weft::workloads::render

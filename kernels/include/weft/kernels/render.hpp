#pragma once

// Circles on a white unit square, y upwards. An image is red, green and blue floats for each pixel, bottom row first.
// A circle covers a pixel when dx*dx + dy*dy <= r*r at the pixel's centre, in float and unfused, and covering circles
// blend in list order.

#include <weft/kernels/instruction_set.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels::render {

/// Every member is finite, the radius is not negative, alpha and fade lie in [0, 1], and the colours in [0, 2], where 1
/// is white. Other values make the picture unspecified, and do no other harm. The alignment keeps each circle within
/// one cache line.
struct alignas(32) Circle {
  float x;
  float y;
  float radius;
  float alpha;
  float red;
  float green;
  float blue;
  /// The share of alpha that is lost at the rim. The loss grows with the square of the distance from the centre.
  float fade = 0;
};

inline constexpr int channels = 3;
inline constexpr int max_side = 16384;
/// No channel of a tiled image is further than this from `draw_in_order`'s.
inline constexpr float tolerance = 1e-4F;

/// [begin, end) of rows, columns or tiles.
struct Range {
  int begin = 0;
  int end = 0;

  [[nodiscard]] constexpr int size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
};

/// An image's sides, each from 1 to `max_side`.
struct Extent {
  int width = 1;
  int height = 1;

  /// The floats in so many rows of the image, and in all of it.
  [[nodiscard]] constexpr std::size_t floats_in(int rows) const {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(width) * channels;
  }
  [[nodiscard]] constexpr std::size_t floats() const { return floats_in(height); }
};

/// Square tiles over an image, numbered row by row from the bottom left. Those at the top and right may be cut off.
struct TileGrid {
  int side;
  int columns;
  int rows;

  constexpr TileGrid(Extent extent, int tile_side)
      : side(tile_side), columns((extent.width + side - 1) / side), rows((extent.height + side - 1) / side) {}
  [[nodiscard]] constexpr int count() const { return columns * rows; }
};

/// The serial renderer: blends each circle in turn over `band`, which holds just the image's `rows`.
void draw_in_order(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> band);

// The tiled renderer. Its bins are a bit for each circle in each row and each column of tiles, so their size does not
// depend on how large the circles are. A tile's circles are those in both its row and its column.

/// The tiles that `draw_tile` numbers.
[[nodiscard]] TileGrid tile_grid(Extent extent);
/// The size of `bins`.
[[nodiscard]] std::size_t bin_words(std::size_t circles, Extent extent);
/// The number of parts that binning comes in.
[[nodiscard]] std::size_t bin_parts(std::size_t circles);

/// Overwrites one part's share of `bins`. Different parts may run at once. The processor must run `set`.
void bin_circles(std::span<const Circle> circles, Extent extent, std::size_t part, std::span<std::uint64_t> bins,
                 InstructionSet set = best_instruction_set());

/// Overwrites one tile of `image`, once every part is binned. The processor must run `set`.
void draw_tile(std::span<const Circle> circles, Extent extent, std::span<const std::uint64_t> bins, int tile,
               std::span<float> image, InstructionSet set = best_instruction_set());

}  // namespace weft::kernels::render

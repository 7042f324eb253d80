// For each plane of the filter, a tile copies the input under it into a window with zeros around, and adds a 2D
// convolution to its sums. The copy spares the inner loops all edges, and the cache the conflicts between rows that lie
// a power of two apart.

#include "vector_dispatch.hpp"

#include <weft/kernels/conv.hpp>
#include <weft/kernels/detail/rounding.hpp>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A patch is the sums that stay in registers: twelve of AVX2's sixteen, which leaves three inputs and a weight.
constexpr std::size_t patch_rows = 4;
constexpr std::size_t patch_vectors = 3;

constexpr std::size_t tile_height = 4 * patch_rows;
constexpr std::size_t tile_width = 11 * patch_vectors * 16;  // Whole patches with vectors of any width.
constexpr std::size_t window_width = tile_width + 32;        // An odd number of cache lines, as a row of sums is.

struct FilterPlane {
  const float* weights;
  std::size_t height;
  std::size_t width;
};

class Patch {
 public:
  using Tag = hn::ScalableTag<float>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag());
  static constexpr std::size_t width = patch_vectors * lanes;

  /// Adds a plane of the filter to the patch of a tile's sums at `sums`.
  HWY_INLINE static void add(float* sums, const float* window, const FilterPlane& filter) {
    Patch patch(sums);
    if (filter.height >= patch_rows - 1) {
      patch.add_row<0, 1>(window, 0, filter);
      patch.add_row<0, 2>(window, 1, filter);
      patch.add_row<0, 3>(window, 2, filter);
      for (std::size_t row = 3; row < filter.height; ++row) patch.add_row<0, 4>(window, row, filter);
      patch.add_row<1, 4>(window, filter.height, filter);
      patch.add_row<2, 4>(window, filter.height + 1, filter);
    } else {
      patch.add_row<0, 1>(window, 0, filter);
      patch.add_row<1, 2>(window, 1, filter);
      patch.add_row<2, 3>(window, 2, filter);
    }
    patch.add_row<3, 4>(window, filter.height + 2, filter);
    each_vector([&](std::size_t row, std::size_t i)
                    HWY_ATTR { hn::StoreU(patch.sums_[row][i], Tag(), sums + place(row, i)); });
  }

 private:
  HWY_INLINE explicit Patch(const float* sums) {
    each_vector([&](std::size_t row, std::size_t i)
                    HWY_ATTR { sums_[row][i] = hn::LoadU(Tag(), sums + place(row, i)); });
  }

  static std::size_t place(std::size_t row, std::size_t vector) { return row * tile_width + vector * lanes; }

  template <std::size_t First = 0, std::size_t End = patch_rows, class Action>
  HWY_INLINE static void each_vector(const Action& action) {
#pragma GCC unroll 12
    for (std::size_t i = First * patch_vectors; i < End * patch_vectors; ++i) {
      action(i / patch_vectors, i % patch_vectors);
    }
  }

  /// Adds a row of the window to the patch's rows [First, End), each of which has it under another row of the filter.
  template <std::size_t First, std::size_t End>
  HWY_INLINE void add_row(const float* window, std::size_t window_row, const FilterPlane& filter) {
    for (std::size_t tap = 0; tap < filter.width; ++tap) {
      hn::Vec<Tag> inputs[patch_vectors];
      each_vector<0, 1>([&](std::size_t /*row*/, std::size_t i) HWY_ATTR {
        inputs[i] = hn::LoadU(Tag(), window + window_row * window_width + tap + i * lanes);
      });
      each_vector<First, End>([&](std::size_t row, std::size_t i) HWY_ATTR {
        const float weight = filter.weights[(window_row - row) * filter.width + tap];
        sums_[row][i] = hn::MulAdd(hn::Set(Tag(), weight), inputs[i], sums_[row][i]);
      });
    }
  }

  hn::Vec<Tag> sums_[patch_rows][patch_vectors];
};

struct Tile {
  Tile(const ConvSides& sides, std::size_t index) {
    const std::size_t across = divided_up(sides.width, tile_width);
    const std::size_t down = divided_up(sides.height, tile_height);
    z = index / across / down;
    y = index / across % down * tile_height;
    x = index % across * tile_width;
    height = std::min(tile_height, sides.height - y);
    width = std::min(tile_width, sides.width - x);
  }

  std::size_t z, y, x;
  std::size_t height, width;
};

/// Copies the part of the window that lies within the input, which is the same part for every plane.
void fill_window(float* window, const ConvOperands& operands, const Tile& tile, std::size_t z) {
  const ConvSides& sides = operands.sides;
  const std::size_t reach_y = operands.filter_sides.height / 2;
  const std::size_t reach_x = operands.filter_sides.width / 2;
  const std::size_t left = tile.x - std::min(tile.x, reach_x);
  const std::size_t right = std::min(sides.width, tile.x + tile.width + reach_x);
  const std::size_t bottom = std::min(sides.height, tile.y + tile.height + reach_y);
  for (std::size_t y = tile.y - std::min(tile.y, reach_y); y < bottom; ++y) {
    const float* row = operands.input.data() + (z * sides.height + y) * sides.width;
    std::copy(row + left, row + right, window + (y + reach_y - tile.y) * window_width + (left + reach_x - tile.x));
  }
}

void clear(float* first, std::size_t pitch, std::size_t height, std::size_t width) {
  for (std::size_t row = 0; row < height; ++row) std::fill_n(first + row * pitch, width, 0.0F);
}

HWY_FLATTEN void compute(const ConvOperands& operands, std::size_t index) {
  const Tile tile(operands.sides, index);
  const ConvSides& sides = operands.sides;
  const ConvSides& taps = operands.filter_sides;
  const std::size_t height = rounded_up(tile.height, patch_rows);
  const std::size_t width = rounded_up(tile.width, Patch::width);
  alignas(64) float sums[tile_height * tile_width];
  alignas(64) float window[(tile_height + conv_widest_filter - 1) * window_width];
  clear(sums, tile_width, height, width);
  clear(window, window_width, height + taps.height - 1, width + taps.width - 1);

  for (std::size_t plane = 0; plane < taps.depth; ++plane) {
    const std::size_t z = tile.z + plane - taps.depth / 2;  // Before the first plane, it wraps to beyond the last.
    if (z >= sides.depth) continue;
    fill_window(window, operands, tile, z);
    const FilterPlane filter{&operands.filter[plane * taps.height * taps.width], taps.height, taps.width};
    for (std::size_t y = 0; y < height; y += patch_rows) {
      for (std::size_t x = 0; x < width; x += Patch::width) {
        Patch::add(sums + y * tile_width + x, window + y * window_width + x, filter);
      }
    }
  }

  for (std::size_t row = 0; row < tile.height; ++row) {
    const std::size_t first = (tile.z * sides.height + tile.y + row) * sides.width + tile.x;
    std::copy_n(sums + row * tile_width, tile.width, &operands.output[first]);
  }
}

[[maybe_unused]] std::size_t count_tiles(const ConvSides& sides) {
  return sides.depth * divided_up(sides.height, tile_height) * divided_up(sides.width, tile_width);
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {

std::size_t conv_tile_count(const ConvSides& sides) noexcept { return HWY_STATIC_DISPATCH(count_tiles)(sides); }

void conv_tile(const ConvOperands& operands, std::size_t tile, InstructionSet set) noexcept {
  WEFT_VERSION_FOR(set, compute)(operands, tile);
}

}  // namespace weft::kernels
#endif

// For each plane of the filter, a tile copies the input under it into a window with zeros around, and adds a 2D
// convolution to its sums. The copy spares the inner loops all edges, and the cache the conflicts between rows that lie
// a power of two apart.

#include "simd/targets.hpp"
#include "simd/vectors.hpp"

#include <weft/kernels/conv.hpp>
#include <weft/kernels/detail/rounding.hpp>

#include <immintrin.h>

#include <algorithm>

namespace weft::kernels {
namespace {

/// A patch is the sums that stay in registers: twelve of AVX2's sixteen, which leaves three inputs and a weight.
constexpr std::size_t patch_rows = 4;
constexpr std::size_t patch_vectors = 3;

constexpr std::size_t tile_height = 4 * patch_rows;
constexpr std::size_t tile_width = 11 * patch_vectors * 16;  // Whole patches with vectors of any width.
constexpr std::size_t window_width = tile_width + 32;        // An odd number of cache lines, as a row of sums is.

inline void add_product(__m128& sum, float weight, const __m128& input) { sum += weight * input; }
WEFT_TARGET_AVX2 inline void add_product(__m256& sum, float weight, const __m256& input) {
  sum = _mm256_fmadd_ps(_mm256_set1_ps(weight), input, sum);
}
WEFT_TARGET_AVX512 inline void add_product(__m512& sum, float weight, const __m512& input) {
  sum = _mm512_fmadd_ps(_mm512_set1_ps(weight), input, sum);
}

struct FilterPlane {
  const float* weights;
  std::size_t height;
  std::size_t width;
};

template <class Set>
class Patch {
 public:
  static constexpr std::size_t lanes = Set::lanes;
  static constexpr std::size_t width = patch_vectors * lanes;

  /// Adds a plane of the filter to the patch of a tile's sums at `sums`.
  WEFT_INLINED static void add(float* sums, const float* window, const FilterPlane& filter) {
    Patch patch;
    each_vector([&](std::size_t row, std::size_t i)
                    WEFT_INLINED { patch.sums_[row][i] = *Set::at(sums + place(row, i)); });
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
                    WEFT_INLINED { *Set::at(sums + place(row, i)) = patch.sums_[row][i]; });
  }

 private:
  static std::size_t place(std::size_t row, std::size_t vector) { return row * tile_width + vector * lanes; }

  template <std::size_t First = 0, std::size_t End = patch_rows, class Action>
  WEFT_INLINED static void each_vector(const Action& action) {
#pragma GCC unroll 12
    for (std::size_t i = First * patch_vectors; i < End * patch_vectors; ++i) {
      action(i / patch_vectors, i % patch_vectors);
    }
  }

  /// Adds a row of the window to the patch's rows [First, End), each of which has it under another row of the filter.
  template <std::size_t First, std::size_t End>
  WEFT_INLINED void add_row(const float* window, std::size_t window_row, const FilterPlane& filter) {
    for (std::size_t tap = 0; tap < filter.width; ++tap) {
      typename Set::Vector inputs[patch_vectors];
      each_vector<0, 1>([&](std::size_t /*row*/, std::size_t i) WEFT_INLINED {
        inputs[i] = *Set::at(window + window_row * window_width + tap + i * lanes);
      });
      each_vector<First, End>([&](std::size_t row, std::size_t i) WEFT_INLINED {
        add_product(sums_[row][i], filter.weights[(window_row - row) * filter.width + tap], inputs[i]);
      });
    }
  }

  typename Set::Vector sums_[patch_rows][patch_vectors];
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

template <class Set>
WEFT_INLINED inline void compute(const ConvOperands& operands, const Tile& tile) {
  const ConvSides& sides = operands.sides;
  const ConvSides& taps = operands.filter_sides;
  const std::size_t height = rounded_up(tile.height, patch_rows);
  const std::size_t width = rounded_up(tile.width, Patch<Set>::width);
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
      for (std::size_t x = 0; x < width; x += Patch<Set>::width) {
        Patch<Set>::add(sums + y * tile_width + x, window + y * window_width + x, filter);
      }
    }
  }

  for (std::size_t row = 0; row < tile.height; ++row) {
    const std::size_t first = (tile.z * sides.height + tile.y + row) * sides.width + tile.x;
    std::copy_n(sums + row * tile_width, tile.width, &operands.output[first]);
  }
}

}  // namespace

std::size_t conv_tile_count(const ConvSides& sides) noexcept {
  return sides.depth * divided_up(sides.height, tile_height) * divided_up(sides.width, tile_width);
}

void conv_tile(const ConvOperands& operands, std::size_t tile, InstructionSet set) noexcept {
  with_vectors<float>(
      set, [&]<class Set>(Set /*vectors*/) WEFT_INLINED { compute<Set>(operands, Tile(operands.sides, tile)); });
}

}  // namespace weft::kernels

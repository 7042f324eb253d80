#include "conv/march_kernel.cuh"
#include "conv/naive_kernel.cuh"
#include "conv/tile_kernel.cuh"
#include "cuda/adjacent.cuh"

#include <weft/kernels/conv_cuda.hpp>
#include <weft/kernels/detail/rounding.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace weft::kernels {
namespace {

using namespace conv;

// Tuned on an H100. Narrow filters are bound by memory, and like long rows.
template <int Taps>
using TileWindow = std::conditional_t<(Taps <= 5), Window<Taps, 4, 32, 8, 4>,
                                      Window<Taps, 4, 16, 8,
                                             (Taps <= 9    ? 6
                                              : Taps <= 13 ? 5
                                                           : 4)>>;
template <int Side>
using MarchWindow = std::conditional_t<Side == 5, Window<Side, 2, 16, 8, 4>, Window<Side, 1, 16, 16, 3>>;

Arrays arrays_of(const ConvOperands& operands) {
  const auto [depth, height, width] = operands.sides;
  return {
      .input = operands.input.data(),
      .output = operands.output.data(),
      .depth = static_cast<std::int64_t>(depth),
      .height = static_cast<std::int64_t>(height),
      .width = static_cast<std::int64_t>(width),
      .plane = static_cast<std::int64_t>(height * width),
      .is_aligned = has_aligned_rows(operands.input.data(), width) && has_aligned_rows(operands.output.data(), width),
      .tiles_across = 0,
      .tiles_down = 0};
}

template <class W>
Arrays tiled_arrays_of(const ConvOperands& operands) {
  Arrays arrays = arrays_of(operands);
  arrays.tiles_across = static_cast<unsigned>(divided_up(operands.sides.width, W::tile_width));
  arrays.tiles_down = static_cast<unsigned>(divided_up(operands.sides.height, W::tile_height));
  return arrays;
}

/// Whether the planes are so thin that many tiles would each be nearly empty. Ruling that out also keeps the number of
/// tiles within a grid's limit, for any array that fits in memory.
template <class W>
bool is_too_thin(const ConvSides& sides) {
  const std::size_t tiles =
      sides.depth * divided_up(sides.height, W::tile_height) * divided_up(sides.width, W::tile_width);
  return tiles > 1024 && sides.count() / tiles < W::tile_height * W::tile_width / 16;
}

template <int Taps>
void enqueue_tiles(const ConvOperands& operands, cudaStream_t stream) {
  using W = TileWindow<Taps>;
  if (is_too_thin<W>(operands.sides)) return convolve_naive(operands, stream);
  const Arrays arrays = tiled_arrays_of<W>(operands);
  const auto blocks = static_cast<unsigned>(arrays.depth * arrays.tiles_down * arrays.tiles_across);
  const std::size_t window_bytes = (W::tile_height + operands.filter_sides.height - 1) * W::pitch * sizeof(float4);
  for_each_slab(operands, [&](const FilterSlab& slab) {
    convolve_tiles<W><<<blocks, W::threads, window_bytes, stream>>>(arrays, slab);
  });
}

template <int Side>
void enqueue_march(const ConvOperands& operands, cudaStream_t stream) {
  using W = MarchWindow<Side>;
  if (is_too_thin<W>(operands.sides)) return convolve_naive(operands, stream);
  const Arrays arrays = tiled_arrays_of<W>(operands);
  FilterCube<Side> cube{};
  copy_in_pairs(operands.filter, Side, &cube.pairs[0][0][0]);
  // Each layer also marches through the planes in reach of it, so layers are as deep as still fills a large GPU.
  const auto blocks = [&](int depth) {
    return divided_up(arrays.depth, depth) * arrays.tiles_down * arrays.tiles_across;
  };
  int layer_depth = 128;
  while (layer_depth > 8 && blocks(layer_depth) < 512) layer_depth /= 2;
  convolve_marching<W>
      <<<static_cast<unsigned>(blocks(layer_depth)), W::threads, 0, stream>>>(arrays, cube, layer_depth);
}

}  // namespace

void convolve(const ConvOperands& operands, cudaStream_t stream) {
  if (operands.output.empty()) return;
  const ConvSides& taps = operands.filter_sides;
  if (taps.depth == taps.width && taps.height == taps.width) {
    if (taps.width == 3) return enqueue_march<3>(operands, stream);
    if (taps.width == 5) return enqueue_march<5>(operands, stream);
    if (taps.width == 7) return enqueue_march<7>(operands, stream);
  }
  constexpr std::array by_width{enqueue_tiles<1>, enqueue_tiles<3>,  enqueue_tiles<5>,  enqueue_tiles<7>,
                                enqueue_tiles<9>, enqueue_tiles<11>, enqueue_tiles<13>, enqueue_tiles<15>};
  by_width.at(taps.width / 2)(operands, stream);
}

void convolve_naive(const ConvOperands& operands, cudaStream_t stream) {
  if (operands.output.empty()) return;
  const auto [depth, height, width] = operands.sides;
  const auto least = [](std::size_t a, std::size_t b) { return static_cast<unsigned>(std::min(a, b)); };
  // Where a side is short, a block reaches further along the next.
  constexpr unsigned threads = 256;
  dim3 block(least(std::bit_ceil(width), height < 4 ? threads : threads / 4));
  block.y = least(std::bit_ceil(height), threads / block.x);
  block.z = least(least(depth, 64), threads / block.x / block.y);
  const dim3 grid(static_cast<unsigned>(divided_up(width, block.x)), least(divided_up(height, block.y), 65535),
                  least(divided_up(depth, block.z), 65535));
  const Arrays arrays = arrays_of(operands);
  for_each_slab(operands, [&](const FilterSlab& slab) { convolve_naively<<<grid, block, 0, stream>>>(arrays, slab); });
}

}  // namespace weft::kernels

#include <weft/kernels/render_cuda.hpp>

#include "render/circle_geometry.hpp"
#include "render/gpu_tiling.cuh"

namespace weft::kernels::render::gpu {
namespace {

/// The bits under `count`, which may be any number.
__device__ unsigned bits_below(int count) { return count >= warp_lanes ? all_lanes : (1U << max(count, 0)) - 1; }

/// Bit j of lane i becomes bit i of lane j, by swapping ever smaller blocks across the diagonal.
__device__ unsigned transpose_bits(unsigned bits, int lane) {
  unsigned low = 0x0000ffffU;
#pragma unroll
  for (int step = warp_lanes / 2; step > 0; step /= 2, low ^= low << step) {
    const unsigned other = __shfl_xor_sync(all_lanes, bits, step);
    bits = (lane & step) == 0 ? (bits & low) | ((other & low) << step) : (bits & ~low) | ((other & ~low) >> step);
  }
  return bits;
}

__global__ void __launch_bounds__(block_threads)
    bin_kernel(const Circle* circles, int count, Extent extent, unsigned* bins, std::size_t words) {
  __shared__ unsigned staged[warp_lanes][block_warps + 1];
  const int thread = threadIdx.x;
  const int lane = thread % warp_lanes;
  const TileGrid grid(extent, tile_side);
  const int lines = grid.columns + grid.rows;

  Box box{};
  if (const int i = blockIdx.x * block_threads + thread; i < count) {
    const float4 shape = load_shape(circles + i);
    box = tiles_reached(shape.x, shape.y, shape.z, extent, tile_side);
  }

  for (int first = 0; first < lines; first += warp_lanes) {
    // A lane marks which of 32 lines its circle reaches; transposed, it holds one line's word for the warp's circles.
    const int first_row = first - grid.columns;
    const unsigned reached = (bits_below(box.columns.end - first) ^ bits_below(box.columns.begin - first)) |
                             (bits_below(box.rows.end - first_row) ^ bits_below(box.rows.begin - first_row));
    staged[lane][thread / warp_lanes] = transpose_bits(reached, lane);
    __syncthreads();

    // The block's words of one line are neighbours, and go out as one 32-byte store.
    const int line = thread / block_warps;
    const int word = thread % block_warps;
    if (first + line < lines) bins[(first + line) * words + blockIdx.x * block_warps + word] = staged[line][word];
    __syncthreads();
  }
}

}  // namespace

TileGrid tile_grid(Extent extent) { return {extent, tile_side}; }

std::size_t bin_words(std::size_t circles, Extent extent) {
  const TileGrid grid(extent, tile_side);
  return line_words(circles) * (grid.columns + grid.rows);
}

void bin_circles(std::span<const Circle> circles, Extent extent, std::span<std::uint32_t> bins, cudaStream_t stream) {
  const std::size_t words = line_words(circles.size());
  if (words == 0) return;
  bin_kernel<<<static_cast<unsigned>(words / block_warps), block_threads, 0, stream>>>(
      circles.data(), static_cast<int>(circles.size()), extent, bins.data(), words);
}

}  // namespace weft::kernels::render::gpu

#pragma once

// The kernel for any filter. A block computes a tile of one output plane, as the sum of a 2D convolution for each
// plane of the filter. Only the filter's width is a constant.

#include "conv/filter.cuh"
#include "conv/window.cuh"

namespace weft::kernels::conv {

static_assert(sizeof(Arrays) + sizeof(FilterSlab) <= 4096);

/// Adds a plane of the filter to a thread's sums. The rows of input under them stay in registers and slide down with
/// the filter's row, so each is read once. They form a ring, which the unrolling turns.
template <class W>
__device__ void add_plane(typename W::Sums& sums, const float4* window, const FilterSlab& filter, int plane) {
  typename W::Inputs ring[W::rows];
#pragma unroll
  for (int row = 0; row < W::rows - 1; ++row) ring[row] = W::read(window + row * W::pitch);
#pragma unroll 1
  for (int first = 0; first < filter.rows; first += W::rows) {
#pragma unroll
    for (int turn = 0; turn < W::rows; ++turn) {
      if (first + turn >= filter.rows) return;
      ring[(turn + W::rows - 1) % W::rows] = W::read(window + (first + turn + W::rows - 1) * W::pitch);
      const float2* weights = filter.pairs + (plane * filter.rows + first + turn) * pairs_for(W::taps);
#pragma unroll
      for (int row = 0; row < W::rows; ++row) W::add(sums[row], ring[(turn + row) % W::rows], weights);
    }
  }
}

template <class W>
__global__ void __launch_bounds__(W::threads, W::resident_blocks)
    convolve_tiles(const __grid_constant__ Arrays arrays, const __grid_constant__ FilterSlab filter) {
  extern __shared__ float4 window[];
  const Corner corner = W::corner(arrays);
  const Filler<W, W::tile_height + conv_widest_filter - 1> filler(window, 1, arrays, corner, filter.rows);

  typename W::Sums sums = {};
  if (filter.carries_on) Outputs<W>(arrays, corner).load(sums, arrays, corner.layer * arrays.plane);
#pragma unroll 1
  for (int plane = 0; plane < filter.planes; ++plane) {
    const std::int64_t z = corner.layer + filter.first_offset + plane;
    if (z < 0 || z >= arrays.depth) continue;
    __syncthreads();  // Nobody still clears the window, or reads the plane before.
    filler.start(window, arrays, z * arrays.plane);
    finish_copies();
    __syncthreads();
    add_plane<W>(sums, window + W::own_quad(), filter, plane);
  }
  Outputs<W>(arrays, corner).store(sums, arrays, corner.layer * arrays.plane);
}

}  // namespace weft::kernels::conv

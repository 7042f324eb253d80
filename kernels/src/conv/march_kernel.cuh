#pragma once

// The kernel for small cubes, where reading each plane of the input once for each plane of the filter would be the
// limit. A block marches through the planes under its tile, and adds each to all the outputs that it reaches.

#include "conv/filter.cuh"
#include "conv/window.cuh"

namespace weft::kernels::conv {

/// Moves each plane's sums one place to the front, and starts the last plane's at zero.
template <class W>
__device__ void advance(typename W::Sums (&sums)[W::taps]) {
#pragma unroll
  for (int i = 0; i < W::taps; ++i) {
#pragma unroll
    for (int cell = 0; cell < W::rows * 4; ++cell) {
      sums[i][cell / 4][cell % 4] = i + 1 < W::taps ? sums[i + 1][cell / 4][cell % 4] : 0;
    }
  }
}

/// Adds a plane of the input to the sums of every plane in reach. The first of them has it under the filter's last.
template <class W>
__device__ void add_to_all(typename W::Sums (&sums)[W::taps], const float4* window, const FilterCube<W::taps>& filter) {
#pragma unroll
  for (int window_row = 0; window_row < W::taps + W::rows - 1; ++window_row) {
    const auto inputs = W::read(window + window_row * W::pitch);
#pragma unroll
    for (int row = 0; row < W::rows; ++row) {
      const int filter_row = window_row - row;
      if (filter_row < 0 || filter_row >= W::taps) continue;
#pragma unroll
      for (int i = 0; i < W::taps; ++i) W::add(sums[i][row], inputs, filter.pairs[W::taps - 1 - i][filter_row]);
    }
  }
}

/// A block computes `layer_depth` planes of its tile.
template <class W>
__global__ void __launch_bounds__(W::threads, W::resident_blocks)
    convolve_marching(const __grid_constant__ Arrays arrays, const __grid_constant__ FilterCube<W::taps> filter,
                      int layer_depth) {
  constexpr int side = W::taps;
  constexpr int reach = side / 2;
  constexpr int window_rows = W::tile_height + side - 1;
  __shared__ float4 windows[2][window_rows * W::pitch];

  const Corner corner = W::corner(arrays);
  const Filler<W, window_rows> filler(windows[0], 2, arrays, corner, side);
  const Outputs<W> outputs(arrays, corner);

  // From here on, planes count from the layer's first.
  const std::int64_t front = corner.layer * layer_depth;
  const int first = -at_most(front, reach);
  const int end = at_most(arrays.depth - front, layer_depth + reach);
  std::int64_t offset = (front + first) * arrays.plane;

  // While plane z is added, sums[i] is of the output's plane z - reach + i.
  typename W::Sums sums[side] = {};
  __syncthreads();
  filler.start(windows[first & 1], arrays, offset);
#pragma unroll 1
  for (int z = first; z < end; ++z, offset += arrays.plane) {
    finish_copies();
    __syncthreads();  // This plane is there, and nobody still reads the one before.
    if (z + 1 < end) filler.start(windows[~z & 1], arrays, offset + arrays.plane);

    advance<W>(sums);
    add_to_all<W>(sums, windows[z & 1] + W::own_quad(), filter);
    if (z >= reach) outputs.store(sums[0], arrays, offset - reach * arrays.plane);
  }

  // Where the input ends, the sums that wait for further planes are whole.
#pragma unroll
  for (int i = 1; i <= reach; ++i) {
    const int z = end - 1 - reach + i;
    if (z >= 0 && z < layer_depth) outputs.store(sums[i], arrays, (front + z) * arrays.plane);
  }
}

}  // namespace weft::kernels::conv

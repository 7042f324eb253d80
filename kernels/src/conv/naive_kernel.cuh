#pragma once

#include "conv/filter.cuh"
#include "conv/window.cuh"

namespace weft::kernels::conv {

/// The taps along one axis that fall within the input.
struct TapRange {
  /// `start` is where tap 0 falls.
  __device__ TapRange(std::int64_t start, int taps, std::int64_t side)
      : first(start < 0 ? static_cast<int>(-start) : 0), count(at_most(side - start, taps) - first) {}

  int first, count;
};

__device__ inline void convolve_one(const Arrays& arrays, const FilterSlab& filter, std::int64_t z, std::int64_t y,
                                    std::int64_t x) {
  float& output = arrays.output[z * arrays.plane + y * arrays.width + x];
  z += filter.first_offset;
  y -= filter.rows / 2;
  x -= filter.taps / 2;
  const TapRange planes(z, filter.planes, arrays.depth);
  const TapRange rows(y, filter.rows, arrays.height);
  const TapRange taps(x, filter.taps, arrays.width);
  const int pitch = 2 * pairs_for(filter.taps);
  const float* inputs =
      arrays.input + (z + planes.first) * arrays.plane + (y + rows.first) * arrays.width + x + taps.first;
  const float* weights = &filter.pairs->x + (planes.first * filter.rows + rows.first) * pitch + taps.first;
  float sum = filter.carries_on ? output : 0;
#pragma unroll 1
  for (int plane = 0; plane < planes.count; ++plane) {
#pragma unroll 1
    for (int row = 0; row < rows.count; ++row, inputs += arrays.width, weights += pitch) {
#pragma unroll
      for (int tap = 0; tap < static_cast<int>(conv_widest_filter); ++tap) {
        if (tap == taps.count) break;
        sum = fmaf(weights[tap], __ldg(inputs + tap), sum);
      }
    }
    inputs += arrays.plane - rows.count * arrays.width;
    weights += (filter.rows - rows.count) * pitch;
  }
  output = sum;
}

/// A thread for each output. It takes further ones only where a side is longer than a grid may be.
__global__ void convolve_naively(const __grid_constant__ Arrays arrays, const __grid_constant__ FilterSlab filter) {
  const std::int64_t x = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (x >= arrays.width) return;
  for (std::int64_t z = blockIdx.z * blockDim.z + threadIdx.z; z < arrays.depth; z += gridDim.z * blockDim.z) {
    for (std::int64_t y = blockIdx.y * blockDim.y + threadIdx.y; y < arrays.height; y += gridDim.y * blockDim.y) {
      convolve_one(arrays, filter, z, y, x);
    }
  }
}

}  // namespace weft::kernels::conv

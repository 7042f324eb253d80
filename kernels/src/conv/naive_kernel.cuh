#pragma once

#include "conv/filter.cuh"
#include "conv/window.cuh"

namespace weft::kernels::conv {

/// The taps [first, end) along one axis that fall within the input.
struct TapRange {
  /// `start` is where tap 0 falls.
  __device__ TapRange(std::int64_t start, int taps, std::int64_t side)
      : first(start < 0 ? static_cast<int>(-start) : 0), end(at_most(side - start, taps)) {}

  int first, end;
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
  float sum = filter.carries_on ? output : 0;
#pragma unroll 1
  for (int plane = planes.first; plane < planes.end; ++plane) {
#pragma unroll 1
    for (int row = rows.first; row < rows.end; ++row) {
      const float* inputs = arrays.input + (z + plane) * arrays.plane + (y + row) * arrays.width + x;
      const float* weights = &filter.pairs[(plane * filter.rows + row) * pairs_for(filter.taps)].x;
#pragma unroll 2
      for (int tap = taps.first; tap < taps.end; ++tap) sum = fmaf(weights[tap], __ldg(inputs + tap), sum);
    }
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

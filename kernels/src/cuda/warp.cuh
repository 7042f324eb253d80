#pragma once

// Sums across a warp. All 32 lanes call these together, in a one-dimensional block.

namespace weft::kernels {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_lanes); }
__device__ inline int warp_index() { return static_cast<int>(threadIdx.x / warp_lanes); }

/// Every lane gets the sum of all.
template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_lanes; distance *= 2) value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

template <class T>
struct Prefix {
  T before;  ///< The sum of the values before the caller's.
  T total;
};

template <class T>
__device__ Prefix<T> warp_prefix(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_lanes; distance *= 2) {
    const T earlier = __shfl_up_sync(all_lanes, value, distance);
    if (lane_index() >= distance) value += earlier;
  }
  const T before = __shfl_up_sync(all_lanes, value, 1);
  return {lane_index() == 0 ? T{} : before, __shfl_sync(all_lanes, value, warp_lanes - 1)};
}

}  // namespace weft::kernels

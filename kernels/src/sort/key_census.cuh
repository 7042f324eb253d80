#pragma once

// The kernels that read all keys once and count them.

#include "cuda/warp.cuh"
#include "sort/key_order.hpp"

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

/// What `atomicAdd` takes for 64 bits.
using KeyCount = unsigned long long;

inline constexpr unsigned census_threads = 1024;
/// Covers the shared memory that the steps below declare.
inline constexpr unsigned census_shared_bytes = 1024;

/// The grid calls `visit(key)` once for each key, in no order. Returns the bits set in any key that this thread saw.
template <class Visit>
__device__ std::uint32_t visit_keys(const std::uint32_t* keys, std::size_t size, Visit visit) {
  constexpr int in_flight = 4;
  std::uint32_t seen = 0;
  const auto visit_one = [&](std::uint32_t key) {
    seen |= key;
    visit(key);
  };
  const auto visit_four = [&](uint4 four) {
    for (const std::uint32_t key : {four.x, four.y, four.z, four.w}) visit_one(key);
  };
  const std::size_t head = min(size, -reinterpret_cast<std::uintptr_t>(keys) % sizeof(uint4) / sizeof(*keys));
  const std::size_t fours = (size - head) / 4;
  const auto* const body = reinterpret_cast<const uint4*>(keys + head);
  const std::size_t thread = blockIdx.x * census_threads + threadIdx.x;
  const std::size_t stride = gridDim.x * census_threads;

  std::size_t at = thread;
  for (; at + (in_flight - 1) * stride < fours; at += in_flight * stride) {
    uint4 loaded[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) loaded[i] = body[at + i * stride];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) visit_four(loaded[i]);
  }
  for (; at < fours; at += stride) visit_four(body[at]);
  if (thread < head) visit_one(keys[thread]);
  if (const std::size_t tail = head + 4 * fours + thread; tail < size) visit_one(keys[tail]);
  return seen;
}

/// The promise that keys are narrow, and where to tell the caller that it is broken.
struct KeyLimit {
  std::uint32_t greatest;
  std::uint32_t* wide_key;  ///< May be null.

  /// Tells the caller if the bits that a warp has seen break it, and returns whether they do. The whole warp calls it.
  __device__ bool report(std::uint32_t bits) const {
    for (int distance = 1; distance < warp_lanes; distance *= 2) bits |= __shfl_xor_sync(all_lanes, bits, distance);
    // Any warp's word will do, and host memory may have no atomics.
    if (bits > greatest && wide_key != nullptr && lane_index() == 0)
      *static_cast<volatile std::uint32_t*>(wide_key) = bits;
    return bits > greatest;
  }
};

/// The sum of `value` over the earlier threads of each group of `GroupWarps` warps. The whole block calls it.
template <int GroupWarps, class T>
__device__ T sum_before_in_group(T value) {
  __shared__ T totals[census_threads / warp_lanes];
  const Prefix<T> prefix = warp_prefix(value);
  if (lane_index() == 0) totals[warp_index()] = prefix.total;
  __syncthreads();
  T before = prefix.before;
  for (int warp = warp_index() / GroupWarps * GroupWarps; warp < warp_index(); ++warp) before += totals[warp];
  return before;
}

/// Adds to `starts[place][digit]` the number of keys with a smaller digit in that place. A block must see fewer than
/// 2^32 keys. It keeps so many `copies` of each count in shared memory, a power of two, to spread lanes over the banks.
static __global__ void __launch_bounds__(census_threads, 1)
    find_digit_starts(const std::uint32_t* keys, std::size_t size, KeyOrder order, unsigned copies, KeyCount* starts,
                      KeyLimit limit) {
  static_assert(census_threads == key_digits * digit_values);
  extern __shared__ unsigned digit_counts[];
  for (unsigned copy = 0; copy < copies; ++copy) digit_counts[copy * census_threads + threadIdx.x] = 0;
  unsigned* const own_copy = digit_counts + threadIdx.x % copies;
  __syncthreads();
  const std::uint32_t bits = visit_keys(keys, size, [&](std::uint32_t key) {
#pragma unroll
    for (unsigned place = 0; place < key_digits; ++place) {
      atomicAdd(own_copy + place * digit_values * copies + digit_of(order.ordinal(key), place) * copies, 1U);
    }
  });
  __syncthreads();
  unsigned count = 0;
  for (unsigned copy = 0; copy < copies; ++copy)
    count += digit_counts[threadIdx.x * copies + ((threadIdx.x + copy) & (copies - 1))];
  // The prefix sums of a sum are the sum of the prefix sums, so no block needs the totals.
  atomicAdd(&starts[threadIdx.x], KeyCount{sum_before_in_group<digit_values / warp_lanes>(count)});
  limit.report(bits);
}

}  // namespace weft::kernels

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

/// Sets in `seen` the bits of every thread. The whole block calls it.
__device__ inline void report_bits(std::uint32_t bits, std::uint32_t* seen) {
  for (int distance = 1; distance < warp_lanes; distance *= 2) bits |= __shfl_xor_sync(all_lanes, bits, distance);
  if (lane_index() == 0) atomicOr(seen, bits);
}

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

/// Adds to `starts[place][digit]` the number of keys with a smaller digit in that place, and to `seen` the keys' bits.
/// A block must see fewer than 2^32 keys.
static __global__ void __launch_bounds__(census_threads, 1)
    find_digit_starts(const std::uint32_t* keys, std::size_t size, KeyOrder order, KeyCount* starts,
                      std::uint32_t* seen) {
  static_assert(census_threads == key_digits * digit_values);
  __shared__ unsigned counts[census_threads];
  counts[threadIdx.x] = 0;
  __syncthreads();
  const std::uint32_t bits = visit_keys(keys, size, [&](std::uint32_t key) {
#pragma unroll
    for (unsigned place = 0; place < key_digits; ++place) {
      atomicAdd(&counts[place * digit_values + digit_of(order.ordinal(key), place)], 1U);
    }
  });
  __syncthreads();
  // The prefix sums of a sum are the sum of the prefix sums, so no block needs the totals.
  atomicAdd(&starts[threadIdx.x], KeyCount{sum_before_in_group<digit_values / warp_lanes>(counts[threadIdx.x])});
  report_bits(bits, seen);
}

}  // namespace weft::kernels

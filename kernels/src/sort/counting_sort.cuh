#pragma once

// Narrow keys with no values need not move: one kernel counts them, and another writes each as often as it occurred.

#include "sort/key_census.cuh"

namespace weft::kernels {

/// Adds to `ends[key]` the number of keys up to and including it, and sets `is_broken` if one is too wide. `bins` is a
/// power of two, at least `census_threads`, and the block has a word of shared memory for each.
static __global__ void __launch_bounds__(census_threads, 1)
    find_run_ends(const std::uint32_t* keys, std::size_t size, unsigned bins, KeyCount* ends, KeyLimit limit,
                  bool* is_broken) {
  extern __shared__ unsigned bin_counts[];
  for (unsigned bin = threadIdx.x; bin < bins; bin += census_threads) bin_counts[bin] = 0;
  __syncthreads();
  const std::uint32_t bits =
      visit_keys(keys, size, [&](std::uint32_t key) { atomicAdd(&bin_counts[key & (bins - 1)], 1U); });
  __syncthreads();

  // Each warp takes a consecutive share of the bins.
  const unsigned rows = bins / census_threads;
  const unsigned first = warp_index() * rows * warp_lanes + lane_index();
  unsigned share = 0;
  for (unsigned row = 0; row < rows; ++row) share += bin_counts[first + row * warp_lanes];
  unsigned before = __shfl_sync(all_lanes, sum_before_in_group<warp_lanes>(share), 0);
#pragma unroll 4
  for (unsigned row = 0; row < rows; ++row) {
    const unsigned bin = first + row * warp_lanes;
    const Prefix<unsigned> prefix = warp_prefix(bin_counts[bin]);
    atomicAdd(&ends[bin], KeyCount{before + prefix.before + bin_counts[bin]});
    before += prefix.total;
  }
  if (limit.report(bits)) *is_broken = true;
}

inline constexpr unsigned run_threads = 256;

/// The key at `index` of the sorted array, which is at least `low` and at most `high`.
__device__ inline unsigned key_at(const KeyCount* __restrict__ ends, std::size_t index, unsigned low, unsigned high) {
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (ends[middle] > index) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// The same among all bins, by a whole warp, which narrows them down to a thirty-second in each step.
__device__ inline unsigned warp_key_at(const KeyCount* __restrict__ ends, std::size_t index, unsigned bins) {
  unsigned low = 0;
  for (unsigned width = bins; width > 1;) {
    const unsigned step = max(width / warp_lanes, 1U);
    const unsigned last = low + min((lane_index() + 1) * step, width) - 1;
    low += step * __popc(__ballot_sync(all_lanes, ends[last] <= index));
    width = step;
  }
  return low;
}

/// Each thread writes so many `rows` of the sorted keys, unless `is_broken`.
static __global__ void __launch_bounds__(run_threads)
    write_runs(const KeyCount* __restrict__ ends, unsigned bins, const bool* __restrict__ is_broken, unsigned rows,
               std::uint32_t* __restrict__ sorted, std::size_t size) {
  const unsigned warp_keys = rows * warp_lanes;
  const std::size_t begin = std::size_t{blockIdx.x} * run_threads * rows + warp_index() * warp_keys;
  if (begin >= size || *is_broken) return;
  const std::size_t end = min(size, begin + warp_keys);
  unsigned key = warp_key_at(ends, begin, bins);
  KeyCount run_end = ends[key];
  const unsigned last_key = run_end >= end ? key : warp_key_at(ends, end - 1, bins);
#pragma unroll 4
  for (std::size_t index = begin + lane_index(); index < end; index += warp_lanes) {
    if (index >= run_end) {
      key = key_at(ends, index, key + 1, last_key);
      run_end = ends[key];
    }
    sorted[index] = key;
  }
}

}  // namespace weft::kernels

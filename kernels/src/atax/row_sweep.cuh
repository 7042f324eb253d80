#pragma once

// The kernel that reads the matrix: each row is loaded into registers, multiplied by x, and added, times that dot
// product, to sums that stay in registers too. row_layout.hpp has the vocabulary.

#include "atax/row_layout.hpp"
#include "cuda/adjacent.cuh"
#include "cuda/warp.cuh"

#include <weft/kernels/atax.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::kernels {

/// The slices of a row exchange their dot products through memory: within one kernel if all blocks run at once, else
/// from one kernel to the next.
enum class SweepPhase : std::uint8_t { both, dots, sums };

template <class T>
struct RowSweep {
  MatrixView<T> a;
  const T* x;
  T* team_sums;   ///< A row for each team.
  T* slice_dots;  ///< For each row, one for each slice; all bits set at first. Unused with one slice.
  RowLayout layout;
  bool continues;  ///< It adds to the `team_sums` of earlier rows.
  SweepPhase phase = SweepPhase::both;
};

/// Adds up a value from each thread of `count` warps from `first` on. The whole block calls it, with a `turn` that
/// starts at 0: the two buffers alternate, so one barrier a call is enough.
template <class T>
__device__ T sum_over_warps(T value, int first, int count, int& turn) {
  __shared__ T totals[2][atax_block_warps];
  turn ^= 1;
  value = warp_sum(value);
  if (lane_index() == 0) totals[turn][warp_index()] = value;
  __syncthreads();
  const bool stands_for_warp = lane_index() < count && first + lane_index() < atax_block_warps;
  return warp_sum(stands_for_warp ? totals[turn][first + lane_index()] : T{});
}

template <class T>
__device__ bool has_all_bits_set(T value) {
  return __builtin_bit_cast(std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>, value) == -1;
}

/// Turns the dot product of this block's slice of a row into that of the whole row. Each block posts its own and waits
/// for the others'. The value is its own flag, so there is no fence, which would empty the first-level cache of x.
template <class T>
__device__ T sum_over_slices(const RowSweep<T>& sweep, std::size_t row, T dot, int& turn) {
  const auto slices = static_cast<unsigned>(sweep.layout.slices);
  const bool exists = row < sweep.a.rows;
  volatile T* const dots = sweep.slice_dots + row * slices;
  if (sweep.phase != SweepPhase::sums && exists && threadIdx.x == 0) {
    dots[blockIdx.x % slices] = has_all_bits_set(dot) ? std::numeric_limits<T>::quiet_NaN() : dot;
  }
  if (sweep.phase == SweepPhase::dots) return 0;
  __syncwarp();
  T sum = 0;
#pragma unroll 1
  for (unsigned slice = threadIdx.x; exists && slice < slices; slice += atax_block_threads) {
    T posted = dots[slice];
    while (has_all_bits_set(posted)) posted = dots[slice];
    sum += posted;
  }
  return sum_over_warps(sum, 0, atax_block_warps, turn);
}

/// Adds up the sums of `groups` groups of `warps` warps each, in a fixed order. The first group's threads get the
/// total. The whole block calls it, with `turn` alternating.
template <class T, int Width>
__device__ Adjacent<T, Width> sum_over_groups(Adjacent<T, Width> sums, int groups, int warps, int turn) {
  __shared__ Adjacent<T, Width> all[2][atax_block_threads];
  all[turn][threadIdx.x] = sums;
  __syncthreads();
  if (warp_index() >= warps) return sums;
#pragma unroll 4
  for (int group = 1; group < groups; ++group) {
    const Adjacent<T, Width> other = all[turn][group * warps * warp_lanes + threadIdx.x];
#pragma unroll
    for (int i = 0; i < Width; ++i) sums.at[i] += other.at[i];
  }
  return sums;
}

/// The warp asks for `count` elements to be brought into the second-level cache.
template <class T>
__device__ void warp_prefetch(const T* first, int count) {
  constexpr int piece = 64 / sizeof(T);
#pragma unroll 1
  for (int i = lane_index() * piece; i < count; i += warp_lanes * piece) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(first + i)));
  }
}

/// For rows that take whole warps. A thread holds `Width` adjacent columns out of every 32 · `Width` of its warp's.
template <class T, int Width>
__global__ void __launch_bounds__(atax_block_threads, 1) sweep_long_rows(const RowSweep<T> sweep) {
  constexpr int loads = atax_thread_bytes / sizeof(T) / Width;
  constexpr int gap = warp_lanes * Width;
  const RowLayout& layout = sweep.layout;
  const int groups = static_cast<int>(layout.team_rows);
  const int group = warp_index() / layout.warps;
  const unsigned team = blockIdx.x / static_cast<unsigned>(layout.slices);
  const unsigned slice = blockIdx.x % static_cast<unsigned>(layout.slices);
  const std::size_t column =
      (std::size_t{slice} * layout.warps + warp_index() % layout.warps) * loads * gap + lane_index() * Width;
  const bool has_columns = group < groups && column < sweep.a.columns;
  const int reach = has_columns ? static_cast<int>(std::min<std::size_t>(sweep.a.columns - column, loads * gap)) : 0;

  Adjacent<T, Width> sums[loads] = {};
  int turn = 0;
  const auto rows = static_cast<unsigned>(sweep.a.rows);
  const unsigned step_rows = static_cast<unsigned>(layout.teams) * groups;
  for (unsigned first = 0; first < rows; first += step_rows) {
    // Load the row. Warps that are left over follow the last group, with no columns.
    const unsigned row = first + team * groups + min(group, groups - 1);
    const int row_reach = row < rows ? reach : 0;
    const T* const from = sweep.a.row(row) + column;
    Adjacent<T, Width> held[loads] = {};
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      if (k * gap < row_reach) held[k] = read_adjacent_once<Width>(from + k * gap);
    }
    // Narrow loads and the wait for other slices leave memory idle, unless the next row is on its way.
    if ((Width == 1 || layout.slices > 1) && row + step_rows < rows) {
      warp_prefetch(from + step_rows * sweep.a.stride - lane_index() * Width, __shfl_sync(all_lanes, reach, 0));
    }
    __syncwarp();  // Keeps the compiler from putting off some of these loads, which must all be in flight at once.

    // Multiply it by x.
    T dot = 0;
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      if (k * gap >= row_reach) continue;
      const Adjacent<T, Width> x = load_adjacent<Width>(sweep.x + column + k * gap);
#pragma unroll
      for (int i = 0; i < Width; ++i) dot += held[k].at[i] * x.at[i];
    }
    dot = sum_over_warps(dot, group * layout.warps, layout.warps, turn);
    if (layout.slices > 1) dot = sum_over_slices(sweep, row, dot, turn);

    // Add it to the sums.
#pragma unroll
    for (int k = 0; k < loads; ++k) {
#pragma unroll
      for (int i = 0; i < Width; ++i) sums[k].at[i] += held[k].at[i] * dot;
    }
  }
  if (sweep.phase == SweepPhase::dots) return;

  T* const to = sweep.team_sums + team * sweep.a.columns + column;
#pragma unroll
  for (int k = 0; k < loads; ++k) {
    Adjacent<T, Width> total = sum_over_groups(sums[k], groups, layout.warps, k % 2);
    if (group > 0 || k * gap >= reach) continue;
#pragma unroll
    for (int i = 0; i < Width; ++i) total.at[i] += sweep.continues ? to[k * gap + i] : T{};
    store_adjacent(to + k * gap, total);
  }
}

/// For rows that take a warp or less. A thread holds every `lanes`-th column, of several rows.
template <class T>
__global__ void __launch_bounds__(atax_block_threads, 1) sweep_short_rows(const RowSweep<T> sweep) {
  constexpr int loads = atax_thread_bytes / sizeof(T) / atax_short_rows;
  const int lanes = sweep.layout.lanes;
  const int groups = atax_block_threads / lanes;
  const int column = static_cast<int>(threadIdx.x) % lanes;
  const int reach = static_cast<int>(sweep.a.columns) - column;

  T x[loads];
  T sums[loads] = {};
#pragma unroll
  for (int k = 0; k < loads; ++k) x[k] = k * lanes < reach ? sweep.x[column + k * lanes] : T{};

  const std::size_t team_rows = sweep.layout.team_rows;
  for (std::size_t first = blockIdx.x * team_rows; first < sweep.a.rows; first += gridDim.x * team_rows) {
    T held[atax_short_rows][loads];
#pragma unroll
    for (int r = 0; r < atax_short_rows; ++r) {
      const std::size_t row = first + r * groups + threadIdx.x / lanes;
      const int row_reach = row < sweep.a.rows ? reach : 0;
      const T* const from = sweep.a.row(row) + column;
#pragma unroll
      for (int k = 0; k < loads; ++k) held[r][k] = k * lanes < row_reach ? from[k * lanes] : T{};
    }
    T dots[atax_short_rows] = {};
#pragma unroll
    for (int r = 0; r < atax_short_rows; ++r) {
#pragma unroll
      for (int k = 0; k < loads; ++k) dots[r] += held[r][k] * x[k];
    }
    for (int distance = 1; distance < lanes; distance *= 2) {
#pragma unroll
      for (T& dot : dots) dot += __shfl_xor_sync(all_lanes, dot, distance);
    }
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      T step_sum = 0;
#pragma unroll
      for (int r = 0; r < atax_short_rows; ++r) step_sum += held[r][k] * dots[r];
      sums[k] += step_sum;
    }
  }

  // Add up the groups of each warp, then the warps.
  __shared__ T warp_sums[atax_block_warps][loads * warp_lanes];
  for (int distance = lanes; distance < warp_lanes; distance *= 2) {
#pragma unroll
    for (T& sum : sums) sum += __shfl_xor_sync(all_lanes, sum, distance);
  }
#pragma unroll
  for (int k = 0; k < loads; ++k) {
    if (lane_index() < lanes) warp_sums[warp_index()][column + k * lanes] = sums[k];
  }
  __syncthreads();
  if (threadIdx.x >= sweep.a.columns) return;
  T total = 0;
#pragma unroll
  for (const auto& of_warp : warp_sums) total += of_warp[threadIdx.x];
  T& to = sweep.team_sums[blockIdx.x * sweep.a.columns + threadIdx.x];
  to = sweep.continues ? to + total : total;
}

}  // namespace weft::kernels

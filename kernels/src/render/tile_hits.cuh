#pragma once

// How a block lists its tile's circles, in order, from the bins.

#include "render/gpu_tiling.cuh"

namespace weft::kernels::render::gpu {

/// A thread reads four words of a line at once, and a stretch is one such quad for each thread.
inline constexpr int quad_words = 4;
inline constexpr int quad_circles = quad_words * 32;

/// The bins of a tile's column and of its row.
struct TileLines {
  const uint4* column;
  const uint4* row;
  int quads;  ///< 0 if the circles are not binned.
};

/// The circles of one stretch that may reach the tile, in shared memory.
struct Hits {
  uint4 bits[block_threads];
  int until[block_threads];  ///< The inclusive scan of their counts.
  int in_warp[block_warps];
};

/// Finds the tile's circles in one stretch of the bins, and returns their number.
__device__ inline int scan_stretch(const TileLines& lines, int stretch, Hits& shared) {
  const int lane = lane_index();
  const int warp = warp_index();
  uint4 hits{0, 0, 0, 0};
  if (const int quad = stretch * block_threads + threadIdx.x; quad < lines.quads) {
    const uint4 column = __ldg(lines.column + quad);
    const uint4 row = __ldg(lines.row + quad);
    hits = {column.x & row.x, column.y & row.y, column.z & row.z, column.w & row.w};
  }
  int until = __popc(hits.x) + __popc(hits.y) + __popc(hits.z) + __popc(hits.w);
#pragma unroll
  for (int step = 1; step < warp_lanes; step *= 2) {
    const int before = __shfl_up_sync(all_lanes, until, step);
    if (lane >= step) until += before;
  }
  if (lane == warp_lanes - 1) shared.in_warp[warp] = until;
  __syncthreads();

  int total = 0;
#pragma unroll
  for (int other = 0; other < block_warps; ++other) {
    if (other == warp) until += total;
    total += shared.in_warp[other];
  }
  shared.bits[threadIdx.x] = hits;
  shared.until[threadIdx.x] = until;
  __syncthreads();
  return total;
}

/// Where in the stretch the hit of this rank lies. Every thread searches for its own, so dense hits cost no more.
__device__ inline int find_hit(int rank, const Hits& shared) {
  int quad = 0;
#pragma unroll
  for (int step = block_threads / 2; step > 0; step /= 2) {
    if (shared.until[quad + step - 1] <= rank) quad += step;
  }
  if (quad > 0) rank -= shared.until[quad - 1];

  const uint4 hits = shared.bits[quad];
  int place = quad * quad_circles;
  const auto lies_beyond = [&](int hits_in_half, int half) {
    if (rank < hits_in_half) return false;
    rank -= hits_in_half;
    place += half;
    return true;
  };
  const uint2 pair = lies_beyond(__popc(hits.x) + __popc(hits.y), 64) ? uint2{hits.z, hits.w} : uint2{hits.x, hits.y};
  unsigned word = lies_beyond(__popc(pair.x), 32) ? pair.y : pair.x;
#pragma unroll
  for (int half = 16; half > 0; half /= 2) {
    if (lies_beyond(__popc(word & ((1U << half) - 1)), half)) word >>= half;
  }
  return place;
}

}  // namespace weft::kernels::render::gpu

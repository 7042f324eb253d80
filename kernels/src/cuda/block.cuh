#pragma once

// Steps that all threads of a block take together, each at most once in a kernel.

#include "cuda/tile_chain.cuh"
#include "cuda/warp.cuh"

namespace weft::kernels {

/// Draws the block's tile.
__device__ inline Ticket block_ticket(const TileChain& chain) {
  __shared__ Ticket ticket;
  if (threadIdx.x == 0) ticket = chain.draw();
  __syncthreads();
  return ticket;
}

/// Given each warp's total, returns the sum of the earlier warps plus `before_block(block's total)`. The first warp
/// alone calls `before_block`, which may return a wider type.
template <int Warps, class T, class BeforeBlock>
__device__ T sum_before_warp(T warp_total, BeforeBlock before_block) {
  static_assert(Warps <= warp_lanes);
  __shared__ T sums[Warps];
  if (lane_index() == 0) sums[warp_index()] = warp_total;
  __syncthreads();
  if (warp_index() == 0) {
    const bool stands_for_warp = lane_index() < Warps;
    const Prefix<T> prefix = warp_prefix(stands_for_warp ? sums[lane_index()] : T{});
    const auto before = before_block(prefix.total);
    if (stands_for_warp) sums[lane_index()] = static_cast<T>(before + prefix.before);
  }
  __syncthreads();
  return sums[warp_index()];
}

}  // namespace weft::kernels

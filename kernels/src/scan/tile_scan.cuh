#pragma once

// The one-pass scan.

#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/kernels/scan.hpp>

#include "cuda/block.cuh"
#include "cuda/tile_chain.cuh"
#include "cuda/tile_shape.cuh"
#include "cuda/warp_slice.cuh"

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

template <class T>
__device__ T vector_sum(const Vector<T>& vector) {
  T sum = vector.items[0];
#pragma unroll
  for (int i = 1; i < Vector<T>::size; ++i) sum += vector.items[i];
  return sum;
}

/// Scans a staged slice row by row into the output. `before_slice` is added last, which keeps a float's small digits.
template <bool IsWhole, class T, int Rows>
__device__ void write_prefix_sums(const WarpSlice<T, Rows>& slice, const Vector<T>* staged, T before_slice,
                                  ScanKind kind, T* output) {
  T before_row{};
#pragma unroll(IsWhole ? Rows : 1)
  for (int row = 0; row < Rows; ++row) {
    Vector<T> vector = staged[slice.place(row)];
    const Prefix<T> prefix = warp_prefix(vector_sum(vector));
    T sum = before_row + prefix.before;
#pragma unroll
    for (T& item : vector.items) {
      const T before_item = sum;
      sum += item;
      item = before_slice + (kind == ScanKind::inclusive ? sum : before_item);
    }
    slice.template store<IsWhole>(output, row, vector);
    before_row += prefix.total;
  }
}

template <class T>
__global__ void __launch_bounds__(TileShape::threads, TileShape::resident_blocks)
    scan_tiles(const T* input, T* output, std::int64_t count, int lead, ScanKind kind, ScanSum<T>* carry,
               TileChain chain) {
  static_assert(TileShape::rows + 16 <= scan_roundings);
  using Slice = WarpSlice<T, TileShape::rows>;
  extern __shared__ __align__(128) unsigned char tile_memory[];
  __shared__ std::uint64_t copy_barriers[TileShape::warps];
  Vector<T>* const staged = reinterpret_cast<Vector<T>*>(tile_memory) + warp_index() * Slice::vectors;
  const auto slice_of = [&](std::int64_t tile) {
    return Slice((tile * TileShape::warps + warp_index()) * Slice::size - lead, count);
  };

  // Draw a tile. Tickets come close to the blocks' own order, so what one block prefetches another soon needs.
  if (gridDim.x >= TileShape::least_prefetching_tiles) slice_of(blockIdx.x).prefetch(input);
  const Ticket ticket = block_ticket(chain);
  const Slice slice = slice_of(ticket.tile);

  // Bring it into shared memory and sum it.
  slice.stage(input, staged, &copy_barriers[warp_index()]);
  T lane_total{};
#pragma unroll
  for (int row = 0; row < TileShape::rows; ++row) lane_total += vector_sum(staged[Slice::place(row)]);

  // Learn what comes before it.
  const T before_slice = sum_before_warp<TileShape::warps>(warp_sum(lane_total), [&](ScanSum<T> tile_total) {
    // The last tile's sum depends on the first's, so the carry has been read by the time it is written.
    const ScanSum<T> carried = carry != nullptr && ticket.tile == 0 ? *carry : ScanSum<T>{};
    const ScanSum<T> before = carried + chain.sum_before(ticket, carried + tile_total);
    __syncwarp();
    if (carry != nullptr && ticket.tile == gridDim.x - 1 && lane_index() == 0) *carry = before + tile_total;
    return before;
  });

  // Write it out.
  if (slice.is_whole()) {
    write_prefix_sums<true>(slice, staged, before_slice, kind, output);
  } else {
    write_prefix_sums<false>(slice, staged, before_slice, kind, output);
  }
}

}  // namespace weft::kernels

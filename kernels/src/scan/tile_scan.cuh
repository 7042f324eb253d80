#pragma once

// The one-pass scan. While a tile waits for the tiles before it, it moves no data, so memory stays busy only if many
// bytes are resident. Tiles therefore wait in shared memory, nearly all of it, and are large, which keeps look-backs
// few and short.

#include <weft/kernels/scan.hpp>

#include "cuda/block.cuh"
#include "cuda/tile_chain.cuh"
#include "cuda/tile_shape.cuh"
#include "cuda/warp_slice.cuh"

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

/// The scan's tuning constants. Six of these tiles fill a Hopper multiprocessor's shared memory, and one stays under
/// the 48 KiB that every GPU grants unasked.
struct ScanShape {
  static constexpr int warps = 8;
  static constexpr int rows = 9;  ///< Of 512 bytes, for each warp.
  static constexpr int look_back_windows = 2;
  static constexpr unsigned look_back_pause_ns = 200;
  static constexpr bool bulk_copy = true;
  /// While it draws its ticket, a block prefetches the tile this far after its own index. Negative for none.
  static constexpr int prefetch_distance = 0;
};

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

template <class Shape, class T>
__global__ void __launch_bounds__(Shape::warps* warp_lanes, resident_blocks<Shape>)
    scan_tiles(const T* input, T* output, std::int64_t count, int lead, ScanKind kind, ScanSum<T>* carry,
               TileChain chain) {
  using Slice = WarpSlice<T, Shape::rows>;
  extern __shared__ __align__(128) unsigned char tile_memory[];
  __shared__ std::uint64_t copy_barriers[Shape::warps];
  Vector<T>* const staged = reinterpret_cast<Vector<T>*>(tile_memory) + warp_index() * Slice::vectors;
  const auto slice_of = [&](std::int64_t tile) {
    return Slice((tile * Shape::warps + warp_index()) * Slice::size - lead, count);
  };

  // Draw a tile. Tickets come close to the blocks' own order, so what one block prefetches another soon needs.
  if constexpr (Shape::prefetch_distance >= 0) slice_of(blockIdx.x + Shape::prefetch_distance).prefetch(input);
  const Ticket ticket = block_ticket(chain);
  const Slice slice = slice_of(ticket.tile);

  // Bring it into shared memory and sum it.
  slice.template stage<Shape::bulk_copy>(input, staged, &copy_barriers[warp_index()]);
  T lane_total{};
#pragma unroll
  for (int row = 0; row < Shape::rows; ++row) lane_total += vector_sum(staged[Slice::place(row)]);

  // Learn what comes before it.
  const T before_slice = sum_before_warp<Shape::warps>(warp_sum(lane_total), [&](ScanSum<T> tile_total) {
    // The last tile's sum depends on the first's, so the carry has been read by the time it is written.
    const ScanSum<T> carried = carry != nullptr && ticket.tile == 0 ? *carry : ScanSum<T>{};
    const ScanSum<T> before =
        carried + chain.sum_before<Shape::look_back_windows, Shape::look_back_pause_ns>(ticket, carried + tile_total);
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

/// `count` is not zero, and the chain has room for the tiles at any alignment.
template <class Shape, class T>
void enqueue_tile_scan(const T* input, T* output, std::size_t count, ScanKind kind, ScanSum<T>* carry, TileChain chain,
                       cudaStream_t stream) {
  static_assert(Shape::rows + 16 <= scan_roundings);
  const std::size_t lead_bytes = reinterpret_cast<std::uintptr_t>(output) % tile_alignment;
  const auto tiles = static_cast<unsigned>(tile_count<Shape>(count * sizeof(T), lead_bytes));
  scan_tiles<Shape><<<tiles, Shape::warps * warp_lanes, tile_bytes<Shape>, stream>>>(
      input, output, static_cast<std::int64_t>(count), static_cast<int>(lead_bytes / sizeof(T)), kind, carry, chain);
}

}  // namespace weft::kernels

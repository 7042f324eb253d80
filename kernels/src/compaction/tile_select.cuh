#pragma once

// Selection in one pass. As in the scan, a tile waits in shared memory for the count before it. Each warp has by then
// packed its slice where it lies, so what is left is a plain copy in whole cache lines.
//
// In place is safe: a tile writes nothing past its own end, and nothing until every earlier tile has published its
// count, and so has read its input.

#include "cuda/block.cuh"
#include "cuda/tile_chain.cuh"
#include "cuda/tile_shape.cuh"
#include "cuda/warp_slice.cuh"

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::kernels {

/// A packed repeat is its place in the slice, kept in the bits of an element.
template <class T>
__device__ T element_holding(int place) {
  T element{};
  memcpy(&element, &place, sizeof(place));
  return element;
}

template <class T>
__device__ int place_held_by(T element) {
  int place = 0;
  memcpy(&place, &element, sizeof(place));
  return place;
}

/// Moves what is picked of a staged slice to its front, and returns how many those are. The places from `begin` up to
/// `end` are candidates, and `following` is the element after the slice.
template <class Pick, int Size, class T>
__device__ int pack_slice(T* staged, int begin, int end, T following) {
  // Elements that a lane reads before any lane overwrites them.
  constexpr int batch = Vector<T>::size;
  const unsigned earlier_lanes = (1U << lane_index()) - 1;
  int count = 0;
#pragma unroll 3
  for (int first = 0; first < Size; first += batch * warp_lanes) {
    T results[batch];
    bool is_picked[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int at = first + i * warp_lanes + lane_index();
      const T value = staged[at];
      if constexpr (Pick::picks_repeats) {
        const T next = i + 1 < batch || at + 1 < Size ? staged[at + 1] : following;
        is_picked[i] = (value == next) & (static_cast<unsigned>(at - begin) < static_cast<unsigned>(end - begin));
        results[i] = element_holding<T>(at);
      } else {
        is_picked[i] = value != T{};  // Beyond the array a slice holds zeros.
        results[i] = value;
      }
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const unsigned picked = __ballot_sync(all_lanes, is_picked[i]);
      if (is_picked[i]) staged[count + __popc(picked & earlier_lanes)] = results[i];
      count += __popc(picked);
    }
  }
  return count;
}

/// Copies a packed slice, which began at index `first`, so that each of the warp's stores begins a cache line.
template <class Pick, class T, class Output>
__device__ void write_packed(const T* packed, int count, std::int64_t first, Output* output) {
  const auto write = [&](int i) {
    if constexpr (Pick::picks_repeats) {
      output[i] = static_cast<Output>(first + place_held_by(packed[i]));
    } else {
      output[i] = packed[i];
    }
  };
  const int head = lane_index() - TileShape::lead(output);
  if (head >= 0 && head < count) write(head);
#pragma unroll 4
  for (int i = head + warp_lanes; i < count; i += warp_lanes) write(i);
}

template <class Pick>
__global__ void __launch_bounds__(TileShape::threads, TileShape::resident_blocks)
    select_tiles(Pick picker, int lead, std::size_t* count, TileChain chain) {
  using T = Pick::Input;
  using Slice = WarpSlice<T, TileShape::rows>;
  extern __shared__ __align__(128) unsigned char tile_memory[];
  __shared__ std::uint64_t copy_barriers[TileShape::warps];
  T* const staged = reinterpret_cast<T*>(tile_memory) + warp_index() * Slice::size;
  const auto candidates = static_cast<std::int64_t>(picker.candidates);
  const std::int64_t size = candidates + (Pick::picks_repeats ? 1 : 0);
  const auto first_of = [&](std::int64_t tile) {
    return (tile * TileShape::warps + warp_index()) * Slice::size - lead;
  };

  // Draw a tile, and meanwhile prefetch as the scan does.
  if (gridDim.x >= TileShape::least_prefetching_tiles) Slice(first_of(blockIdx.x), size).prefetch(picker.input);
  const Ticket ticket = block_ticket(chain);
  const std::int64_t first = first_of(ticket.tile);

  // Bring it into shared memory and pack it.
  const T following = Pick::picks_repeats && first + Slice::size < size ? picker.input[first + Slice::size] : T{};
  Slice(first, size).stage(picker.input, reinterpret_cast<Vector<T>*>(staged), &copy_barriers[warp_index()]);
  __syncwarp();
  const Slice candidate_slice(first, candidates);
  const int picked = pack_slice<Pick, Slice::size>(staged, candidate_slice.begin(), candidate_slice.end(), following);

  // Learn what comes before it.
  const std::size_t before_slice =
      sum_before_warp<TileShape::warps>(static_cast<std::size_t>(picked), [&](std::size_t own) {
        const std::size_t before = chain.sum_before(ticket, own);
        if (ticket.tile == gridDim.x - 1 && lane_index() == 0) *count = before + own;
        return before;
      });

  // Write it out.
  write_packed<Pick>(staged, picked, first, picker.output + before_slice);
}

}  // namespace weft::kernels

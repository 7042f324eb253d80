#include <weft/kernels/detail/search_cuda.hpp>

#include "search/exhaustive_scan.hpp"
#include "search/pruned_walk.hpp"
#include "search/tables.hpp"

namespace weft::kernels::search {
namespace {

constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned block_threads = 128;
constexpr unsigned resident_blocks = 8;  // Leaves each thread enough registers not to spill.

struct HitBuffer {
  std::uint64_t* hits;
  std::uint64_t capacity;
  Tally* tally;

  /// False if the hit was dropped.
  __device__ bool operator()(std::uint64_t number) const {
    const std::uint64_t place = atomicAdd(reinterpret_cast<unsigned long long*>(&tally->offered), 1ULL);
    if (place < capacity) {
      hits[place] = number;
      return true;
    }
    atomicMin(reinterpret_cast<unsigned long long*>(&tally->first_dropped), static_cast<unsigned long long>(number));
    return false;
  }
};

/// The Team of pruned_walk.hpp. A walk for each thread would diverge at every node; a warp's never does.
struct Warp {
  static constexpr unsigned size = 32;
  __device__ static unsigned lane() { return threadIdx.x % size; }

  __device__ static Interval narrow(const Bounds& bounds, unsigned level, const Point& r, Interval interval) {
    for (unsigned b = lane(); b < bounds.count; b += size) {
      double centre = bounds.centres[b];
      for (unsigned j = 0; j < level; ++j) centre += bounds.weights[j][b] * r[j];
      interval.low = fmax(interval.low, centre - bounds.radii[b]);
      interval.high = fmin(interval.high, centre + bounds.radii[b]);
    }
    for (unsigned distance = size / 2; distance != 0; distance /= 2) {
      interval.low = fmax(interval.low, __shfl_xor_sync(all_lanes, interval.low, distance));
      interval.high = fmin(interval.high, __shfl_xor_sync(all_lanes, interval.high, distance));
    }
    return interval;
  }

  __device__ bool offer(bool is_hit, std::uint64_t number) const {
    const bool is_dropped = is_hit && !buffer(number);
    return __any_sync(all_lanes, is_dropped) == 0;
  }

  __device__ static void step() {}

  HitBuffer buffer;
};

__global__ void reset_tally(Tally* tally) { *tally = Tally{}; }

__global__ void __launch_bounds__(block_threads, resident_blocks)
    walk_parts(const Tables* __restrict__ tables, const Range* __restrict__ parts, std::size_t part_count,
               HitBuffer buffer) {
  const std::size_t part = (std::size_t{blockIdx.x} * block_threads + threadIdx.x) / Warp::size;
  if (part >= part_count) return;
  Warp warp{buffer};
  walk(*tables, parts[part], warp);
}

template <class Offer>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    scan_tiles(const Tables* __restrict__ tables, Range range, std::uint64_t tile_count, Offer offer) {
  const std::uint64_t thread = std::uint64_t{blockIdx.x} * block_threads + threadIdx.x;
  if (thread >= tile_count) return;
  const std::uint64_t tile = tile_of(tables->screen, range.begin) + thread;
  scan_tile(*tables, tile, range, offer);
}

unsigned blocks_for(std::uint64_t threads) { return static_cast<unsigned>((threads - 1) / block_threads + 1); }

const Tables* tables_in(const DeviceMemory& memory) { return reinterpret_cast<const Tables*>(memory.tables); }

HitBuffer emptied_buffer(const DeviceMemory& memory, cudaStream_t stream) {
  reset_tally<<<1, 1, 0, stream>>>(memory.tally);
  return {memory.hits.data(), memory.hits.size(), memory.tally};
}

}  // namespace

cudaError_t find_pruned(std::span<const Range> parts, const DeviceMemory& memory, cudaStream_t stream) {
  const HitBuffer buffer = emptied_buffer(memory, stream);
  if (!parts.empty()) {
    walk_parts<<<blocks_for(parts.size() * Warp::size), block_threads, 0, stream>>>(tables_in(memory), parts.data(),
                                                                                    parts.size(), buffer);
  }
  return cudaGetLastError();
}

cudaError_t find_exhaustively(const Plan& plan, Range range, const DeviceMemory& memory, cudaStream_t stream) {
  const HitBuffer buffer = emptied_buffer(memory, stream);
  const std::uint64_t tiles = plan.tile_count(range);
  scan_tiles<<<blocks_for(tiles), block_threads, 0, stream>>>(tables_in(memory), range, tiles, buffer);
  return cudaGetLastError();
}

cudaError_t flag_points(const Plan& plan, Range range, const std::byte* tables, std::span<std::uint8_t> flags,
                        cudaStream_t stream) {
  if (const cudaError_t code = cudaMemsetAsync(flags.data(), 0, flags.size(), stream); code != cudaSuccess) return code;
  const std::uint64_t tiles = plan.tile_count(range);
  scan_tiles<<<blocks_for(tiles), block_threads, 0, stream>>>(reinterpret_cast<const Tables*>(tables), range, tiles,
                                                              FlagSetter{flags.data(), range.begin});
  return cudaGetLastError();
}

}  // namespace weft::kernels::search

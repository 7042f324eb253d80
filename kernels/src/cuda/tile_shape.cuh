#pragma once

// The tiles of the one-pass kernels. While a tile waits for the tiles before it, it moves no data, so memory stays busy
// only if many bytes are resident. Tiles therefore wait in shared memory, nearly all of it, and are large, which keeps
// look-backs few and short.

#include "cuda/tile_chain.cuh"
#include "cuda/warp.cuh"

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace weft::kernels {

struct TileShape {
  static constexpr int warps = 8;
  static constexpr int rows = 9;  ///< Of 512 bytes, for each warp.
  static constexpr int threads = warps * warp_lanes;
  static constexpr std::size_t bytes = std::size_t{16} * threads * rows;
  static_assert(bytes < 48 * 1024, "a larger tile needs cudaFuncAttributeMaxDynamicSharedMemorySize");

  /// Six tiles fill a Hopper multiprocessor's shared memory, and registers must not allow fewer.
#if __CUDA_ARCH__ == 900
  static constexpr int resident_blocks = 6;
#else
  static constexpr int resident_blocks = 3;
#endif

  /// A prefetch keeps memory busy while tickets are drawn. With fewer tiles it only delays the copy behind it.
  /// The tests have a copy, in `tests/kernels/scan/tile_size.hpp`.
  static constexpr unsigned least_prefetching_tiles = 256;

  /// Tiles begin on an array's cache lines, so the first may begin up to a line before it.
  static constexpr std::size_t alignment = 128;

  /// The elements between the start of a cache line and `at`.
  template <class T>
  __host__ __device__ static int lead(const T* at) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(at) % alignment / sizeof(T));
  }

  static constexpr std::size_t covering(std::size_t array_bytes) { return (array_bytes + bytes - 1) / bytes; }

  /// For an array at any alignment.
  static constexpr std::size_t scratch_bytes(std::size_t array_bytes) {
    return TileChain::scratch_bytes(covering(alignment + array_bytes));
  }

  /// Throws `std::invalid_argument` if the scratch will not do.
  static TileChain chain(std::span<std::byte> scratch, std::size_t array_bytes) {
    if (TileChain::fits(scratch, covering(alignment + array_bytes))) return TileChain(scratch);
    throw std::invalid_argument("a pass over " + std::to_string(array_bytes) + " bytes needs " +
                                std::to_string(scratch_bytes(array_bytes)) + " bytes of scratch, aligned to 16");
  }
};

}  // namespace weft::kernels

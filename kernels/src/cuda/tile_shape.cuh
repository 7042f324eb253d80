#pragma once

// The sizes of a tile that waits in shared memory. A Shape has `warps`, and for each `rows` of 512 bytes.

#include "cuda/warp.cuh"

#include <cstddef>

namespace weft::kernels {

template <class Shape>
inline constexpr std::size_t tile_bytes = std::size_t{16} * warp_lanes * Shape::rows * Shape::warps;

/// The blocks that a Hopper multiprocessor's shared memory holds, each with its overhead. Registers must not allow
/// fewer. Other GPUs are compiled for three.
#if __CUDA_ARCH__ == 900
template <class Shape>
inline constexpr int resident_blocks = 228 * 1024 / (tile_bytes<Shape> + 1280);
#else
template <class Shape>
inline constexpr int resident_blocks = 3;
#endif

/// Tiles begin on an array's cache lines, so the first may begin up to a line before it.
inline constexpr std::size_t tile_alignment = 128;

/// Enough tiles for `bytes` that begin `lead_bytes` into the first.
template <class Shape>
constexpr std::size_t tile_count(std::size_t bytes, std::size_t lead_bytes) {
  return (lead_bytes + bytes + tile_bytes<Shape> - 1) / tile_bytes<Shape>;
}

}  // namespace weft::kernels

#pragma once

// The renderers of render.hpp on a GPU. Every span is device memory, with fewer than 2^31 circles. Each call enqueues
// at most one kernel, and leaves a launch error for cudaGetLastError.

#include <weft/kernels/render.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels::render::gpu {

/// The tiles that `draw_tiles` numbers. They need not be the CPU's.
[[nodiscard]] TileGrid tile_grid(Extent extent);
/// The size of `bins`. It is 0 for so few circles that each tile simply looks at them all.
[[nodiscard]] std::size_t bin_words(std::size_t circles, Extent extent);

/// Overwrites `bins`, which must be aligned to 16 bytes.
void bin_circles(std::span<const Circle> circles, Extent extent, std::span<std::uint32_t> bins, cudaStream_t stream);

/// Overwrites `tiles` of `image`, after `bin_circles`. Different tiles may be drawn at once.
void draw_tiles(std::span<const Circle> circles, Extent extent, std::span<const std::uint32_t> bins, Range tiles,
                std::span<float> image, cudaStream_t stream);

}  // namespace weft::kernels::render::gpu

#pragma once

// The GPU's tiles and bins. The bins are one line of words for each column of tiles, then one for each row; bit i of a
// line says that circle i may reach it.

#include <weft/kernels/render.hpp>

#include "cuda/warp.cuh"
#include "render/circle_geometry.hpp"

#include <cuda_runtime.h>

#include <cstddef>

namespace weft::kernels::render::gpu {

inline constexpr int tile_side = 32;
inline constexpr int block_warps = 8;
inline constexpr int block_threads = block_warps * warp_lanes;

/// A block bins a circle a thread, into a word a warp. One block's worth of circles is not worth a kernel.
constexpr std::size_t line_words(std::size_t circles) {
  return circles <= block_threads ? 0 : (circles + block_threads - 1) / block_threads * block_warps;
}

static_assert(sizeof(Circle) == 2 * sizeof(float4) && offsetof(Circle, red) == sizeof(float4));

/// x, y, radius and alpha in one load.
__device__ inline float4 load_shape(const Circle* circle) { return __ldg(reinterpret_cast<const float4*>(circle)); }

/// Red, green, blue and fade.
__device__ inline float4 load_colour(const Circle* circle) {
  return __ldg(reinterpret_cast<const float4*>(circle) + 1);
}

/// The serial renderer's blend of a covered pixel.
__device__ inline float3 blend_over(float alpha, float4 colour, float3 pixel) {
  return {blend(alpha, colour.x, pixel.x), blend(alpha, colour.y, pixel.y), blend(alpha, colour.z, pixel.z)};
}

/// `draw_tiles` for at most `warp_lanes` circles, and at least one tile.
void draw_few_circles(std::span<const Circle> circles, Extent extent, Range tiles, std::span<float> image,
                      cudaStream_t stream);

}  // namespace weft::kernels::render::gpu

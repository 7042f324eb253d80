// With no more circles than a warp has lanes, a frame costs about what storing it does. A block still draws a tile, but
// its warps never wait for each other.

#include "render/circle_geometry.hpp"
#include "render/gpu_tiling.cuh"

#include <cstdint>

namespace weft::kernels::render::gpu {
namespace {

/// A warp draws a strip of whole rows of the tile, and a thread four neighbours in a row.
constexpr int strip_rows = tile_side / block_warps;
constexpr int thread_pixels = 4;
constexpr int row_lanes = tile_side / thread_pixels;
constexpr int row_quads = tile_side * channels / 4;
constexpr int strip_quads = strip_rows * row_quads;
static_assert(tile_side == warp_lanes && strip_rows * row_lanes == warp_lanes);

/// Copies the strip, whose bottom left pixel is given, to the image.
__device__ void store_strip(const float4* strip, int left, int bottom, Extent extent, float* image) {
  const int floats = min(tile_side, extent.width - left) * channels;
  const int rows = min(strip_rows, extent.height - bottom);
  const int pitch = extent.width * channels;
  float* const out = image + extent.floats_in(bottom) + left * channels;
  if (extent.width % 4 == 0 && reinterpret_cast<std::uintptr_t>(image) % sizeof(float4) == 0) {
#pragma unroll
    for (int first = 0; first < strip_quads; first += warp_lanes) {
      const int quad = first + lane_index();
      const int y = quad / row_quads;
      const int i = quad % row_quads * 4;
      if (y < rows && i < floats) *reinterpret_cast<float4*>(out + y * pitch + i) = strip[quad];
    }
    return;
  }
  for (int y = 0; y < rows; ++y) {
    const float* const row = reinterpret_cast<const float*>(strip + y * row_quads);
    for (int i = lane_index(); i < floats; i += warp_lanes) out[y * pitch + i] = row[i];
  }
}

__global__ void __launch_bounds__(block_threads)
    few_circles_kernel(const Circle* circles, int count, Extent extent, int first_tile, float* image) {
  __shared__ float4 strips[block_warps][strip_quads];
  const int lane = lane_index();
  const float4 mine = lane < count ? load_shape(circles + lane) : float4{};

  const unsigned columns = TileGrid(extent, tile_side).columns;
  const unsigned tile = first_tile + blockIdx.x;
  const int left = tile % columns * tile_side;
  const int bottom = tile / columns * tile_side + warp_index() * strip_rows;
  const float lane_x = pixel_centre(left + lane, extent.width);
  const float y = pixel_centre(bottom + lane / row_lanes, extent.height);
  float x[thread_pixels];
  float3 pixels[thread_pixels];
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) {
    x[i] = __shfl_sync(all_lanes, lane_x, lane % row_lanes * thread_pixels + i);
    pixels[i] = {1, 1, 1};
  }

  const auto outside = [](float centre, float own) {
    return distance_outside(centre, __shfl_sync(all_lanes, own, 0), __shfl_sync(all_lanes, own, warp_lanes - 1));
  };
  const bool touches = covers(outside(mine.x, lane_x), outside(mine.y, y), mine.z * mine.z);
  for (unsigned picked = __ballot_sync(all_lanes, touches && lane < count); picked != 0; picked &= picked - 1) {
    const Circle* const circle = circles + __ffs(picked) - 1;
    const float4 shape = load_shape(circle);
    const float4 colour = load_colour(circle);
    const float radius_squared = shape.z * shape.z;
    const auto blend_with = [&](float slope) {
#pragma unroll
      for (int i = 0; i < thread_pixels; ++i) {
        const float dx = x[i] - shape.x;
        const float dy = y - shape.y;
        if (covers(dx, dy, radius_squared)) pixels[i] = blend_over(alpha_at(dx, dy, shape.w, slope), colour, pixels[i]);
      }
    };
    if (colour.w > 0) {
      blend_with(fade_slope(shape.w, colour.w, radius_squared));
    } else {
      blend_with(0);
    }
  }

  float4* const strip = strips[warp_index()];
  strip[lane * channels] = {pixels[0].x, pixels[0].y, pixels[0].z, pixels[1].x};
  strip[lane * channels + 1] = {pixels[1].y, pixels[1].z, pixels[2].x, pixels[2].y};
  strip[lane * channels + 2] = {pixels[2].z, pixels[3].x, pixels[3].y, pixels[3].z};
  __syncwarp();
  if (bottom < extent.height) store_strip(strip, left, bottom, extent, image);
}

}  // namespace

void draw_few_circles(std::span<const Circle> circles, Extent extent, Range tiles, std::span<float> image,
                      cudaStream_t stream) {
  few_circles_kernel<<<tiles.size(), block_threads, 0, stream>>>(circles.data(), static_cast<int>(circles.size()),
                                                                 extent, tiles.begin, image.data());
}

}  // namespace weft::kernels::render::gpu

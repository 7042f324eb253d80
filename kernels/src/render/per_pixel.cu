#include <weft/kernels/render_cuda.hpp>

#include "render/circle_geometry.hpp"
#include "render/gpu_tiling.cuh"

#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::kernels::render::gpu {
namespace {

__global__ void __launch_bounds__(block_threads)
    per_pixel_kernel(const Circle* circles, int count, Extent extent, Range rows, float* image) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = rows.begin + blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= extent.width || row >= rows.end) return;
  const float x = pixel_centre(column, extent.width);
  const float y = pixel_centre(row, extent.height);

  float3 pixel{1, 1, 1};
#pragma unroll 4
  for (int i = 0; i < count; ++i) {
    const float4 shape = load_shape(circles + i);
    if (!covers(x - shape.x, y - shape.y, shape.z * shape.z)) continue;
    const float4 colour = load_colour(circles + i);
    float alpha = shape.w;
    if (colour.w > 0) alpha = alpha_at(x - shape.x, y - shape.y, alpha, fade_slope(alpha, colour.w, shape.z * shape.z));
    pixel = blend_over(alpha, colour, pixel);
  }
  *reinterpret_cast<float3*>(image + extent.floats_in(row) + column * channels) = pixel;
}

}  // namespace

void draw_per_pixel(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> image,
                    cudaStream_t stream) {
  if (rows.empty()) return;
  constexpr int side = 16;
  static_assert(side * side == block_threads);
  const TileGrid blocks({extent.width, rows.size()}, side);
  per_pixel_kernel<<<dim3(blocks.columns, blocks.rows), dim3(side, side), 0, stream>>>(
      circles.data(), static_cast<int>(circles.size()), extent, rows, image.data());
}

}  // namespace weft::kernels::render::gpu

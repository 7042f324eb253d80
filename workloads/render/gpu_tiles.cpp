#include "render/gpu_tiles.hpp"

#include <weft/workloads/render_cuda.hpp>

#include <memory>

namespace weft::workloads {

Launch draw_circles(cuda::Device& gpu, std::span<const kernels::render::Circle> circles, kernels::render::Extent extent,
                    std::span<float> image, const LaunchOptions& options, std::source_location where) {
  render::require_drawable(circles.size(), extent, image.size());
  const auto bins = std::make_shared<cuda::DeviceBuffer<std::uint32_t>>(
      gpu.device_buffer<std::uint32_t>(kernels::render::gpu::bin_words(circles.size(), extent)));
  return as_one(gpu, options, {circles}, {image}, where, [&](const LaunchOptions& own) {
    return render::draw_tiled(gpu, {circles, extent, image, bins->span()}, bins, 1, own, where);
  });
}

}  // namespace weft::workloads

#include "render/gpu_frame.hpp"

#include "interface/errors.hpp"

#include <weft/kernels/render_cuda.hpp>

#include <utility>
#include <vector>

namespace weft::workloads::render {

namespace gpu_kernel = kernels::render::gpu;

GpuFrame::GpuFrame(std::span<const Circle> circles, const Plan& plan, Context& context)
    : plan_(plan), memory_(std::make_shared<Memory>()) {
  if (plan.method == Method::cpuref) throw InputError("the algorithm cpuref runs on the CPU only");
  cuda::Device& gpu = *context.gpu;
  memory_->circles = gpu.device_buffer<Circle>(circles.size());
  memory_->image = gpu.device_buffer<float>(plan.extent.floats());
  if (plan.method == Method::tiled) {
    memory_->bins = gpu.device_buffer<std::uint32_t>(gpu_kernel::bin_words(circles.size(), plan.extent));
  }
  context.tasks.wait(gpu.upload<Circle>(circles, memory_->circles.span(), {.name = "upload circles"}));
}

Launch GpuFrame::draw(cuda::Device& gpu, const Launch& after) const {
  if (plan_.method == Method::tiled) return draw_tiled(gpu, after);
  const auto draw_pixels = [memory = memory_, extent = plan_.extent](cudaStream_t stream) {
    gpu_kernel::draw_per_pixel(memory->circles.span(), extent, {0, extent.height}, memory->image.span(), stream);
  };
  return gpu.launch(draw_pixels, {.name = "draw pixels", .after = {after}});
}

Launch GpuFrame::draw_tiled(cuda::Device& gpu, const Launch& after) const {
  const Extent extent = plan_.extent;
  const auto bin = [memory = memory_, extent](cudaStream_t stream) {
    gpu_kernel::bin_circles(memory->circles.span(), extent, memory->bins.span(), stream);
  };
  const Launch binned = memory_->bins.size() == 0 ? after : gpu.launch(bin, {.name = "bin circles", .after = {after}});

  std::vector<Launch> jobs;
  for (const Range tiles : split_into_jobs(gpu_kernel::tile_grid(extent).count(), plan_.tile_jobs)) {
    auto draw_tiles = [memory = memory_, extent, tiles](cudaStream_t stream) {
      gpu_kernel::draw_tiles(memory->circles.span(), extent, memory->bins.span(), tiles, memory->image.span(), stream);
    };
    jobs.push_back(gpu.launch(std::move(draw_tiles), {.name = "draw tiles", .after = {binned}}));
  }
  if (jobs.size() == 1) return jobs.front();
  return gpu.launch([](cudaStream_t) {}, {.name = "frame drawn", .after = std::move(jobs)});
}

void GpuFrame::read_back(Context& context, Image& host, const Launch& after) const {
  context.tasks.wait(context.gpu->download<float>(image(), host.floats(), {.name = "read back", .after = {after}}));
}

}  // namespace weft::workloads::render

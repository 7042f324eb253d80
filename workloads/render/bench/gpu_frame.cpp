#include "render/bench/gpu_frame.hpp"

#include "interface/errors.hpp"
#include "render/bench/device_drift.hpp"
#include "render/gpu_tiles.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/render_cuda.hpp>

#include <vector>

namespace weft::workloads::render {
GpuFrame::GpuFrame(const Scenery& scenery, const Plan& plan, Context& context)
    : plan_(plan), memory_(std::make_shared<Memory>()) {
  if (plan.method == Method::cpuref) throw InputError("the algorithm cpuref runs on the CPU only");
  cuda::Device& gpu = *context.gpu;
  memory_->circles = gpu.device_buffer<Circle>(scenery.circles.size());
  memory_->drifts = gpu.device_buffer<Drift>(scenery.drifts.size());
  memory_->image = gpu.device_buffer<float>(plan.extent.floats());
  if (plan.method == Method::tiled) {
    memory_->bins = gpu.device_buffer<std::uint32_t>(gpu_kernel::bin_words(scenery.circles.size(), plan.extent));
  }
  const auto upload = [&]<class T>(const std::vector<T>& host, std::span<T> device, const char* name) {
    context.tasks.wait(gpu.upload<T>(host, device, {.name = name, .reads = {host}, .writes = {device}}));
  };
  upload(scenery.circles, memory_->circles.span(), "upload circles");
  upload(scenery.drifts, memory_->drifts.span(), "upload drifts");
}

Launch GpuFrame::advance(cuda::Device& gpu, std::uint32_t frame, const Launch& after) const {
  const auto place = [memory = memory_.get(), frame](cudaStream_t stream) {
    place_on_device(memory->drifts.span(), memory->circles.span().last(memory->drifts.size()), frame, stream);
  };
  return gpu.launch(place,
                    {.name = "advance", .after = {after}, .reads = {memory_->drifts.span()}, .writes = {circles()}});
}

Launch GpuFrame::draw(cuda::Device& gpu, const Launch& after) const {
  const Extent extent = plan_.extent;
  if (plan_.method == Method::tiled) {
    return draw_tiled(gpu, {circles(), extent, image(), memory_->bins.span()}, nullptr, plan_.tile_jobs,
                      {.after = {after}});
  }
  const auto draw_pixels = [memory = memory_.get(), extent](cudaStream_t stream) {
    gpu_kernel::draw_per_pixel(memory->circles.span(), extent, {0, extent.height}, memory->image.span(), stream);
  };
  return gpu.launch(draw_pixels, {.name = "draw pixels", .after = {after}, .reads = {circles()}, .writes = {image()}});
}

Launch GpuFrame::read_back(cuda::Device& gpu, Image& host, const Launch& after) const {
  return gpu.download<float>(image(), host.floats(),
                             {.name = "read back", .after = {after}, .reads = {image()}, .writes = {host.floats()}});
}

}  // namespace weft::workloads::render

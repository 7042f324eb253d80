#include "render/gpu_frame.hpp"

#include "interface/errors.hpp"
#include "render/device_drift.hpp"
#include "render/tile_jobs.hpp"
#include "support/declared.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/render_cuda.hpp>
#include <weft/workloads/render_cuda.hpp>

#include <utility>
#include <vector>

namespace weft::workloads {
namespace render {
namespace {

namespace gpu_kernel = kernels::render::gpu;

/// Each launch keeps a copy of `owner`. One with nothing to destroy is cheaper, since its end needs no CUDA event.
template <class Owner>
Launch draw_tiled(cuda::Device& gpu, const TiledFrame<std::uint32_t>& frame, const Owner& owner, int tile_jobs,
                  const LaunchOptions& options, std::source_location where = std::source_location::current()) {
  Dependencies binned = options.after;
  if (!frame.bins.empty()) {
    auto bin = [frame, owner](cudaStream_t stream) {
      static_cast<void>(owner);
      gpu_kernel::bin_circles(frame.circles, frame.extent, frame.bins, stream);
    };
    binned = {gpu.launch(std::move(bin),
                         {.name = step_name(options, "bin circles"),
                          .after = options.after,
                          .priority = options.priority,
                          .reads = {frame.circles},
                          .writes = {frame.bins}},
                         where)};
  }

  const kernels::render::TileGrid grid = gpu_kernel::tile_grid(frame.extent);
  std::vector<Launch> jobs;
  for (const Range tiles : split_into_jobs(grid.count(), tile_jobs)) {
    auto draw_tiles = [frame, owner, tiles](cudaStream_t stream) {
      static_cast<void>(owner);
      gpu_kernel::draw_tiles(frame.circles, frame.extent, frame.bins, tiles, frame.image, stream);
    };
    jobs.push_back(
        gpu.launch(std::move(draw_tiles),
                   with_declarations_of(options, {.name = step_name(options, "draw tiles"),
                                                  .after = binned,
                                                  .priority = options.priority,
                                                  .reads = {frame.circles, frame.bins},
                                                  .writes = regions_of(tiles, grid, frame.extent, frame.image)}),
                   where));
  }
  if (jobs.size() == 1) return jobs.front();
  return gpu.launch([](cudaStream_t) {}, {.name = "frame drawn", .after = std::move(jobs)}, where);
}

}  // namespace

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

}  // namespace render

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

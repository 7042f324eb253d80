#pragma once

#include "render/tile_jobs.hpp"
#include "support/declared.hpp"

#include <weft/cuda/device.hpp>
#include <weft/kernels/render_cuda.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace weft::workloads::render {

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

}  // namespace weft::workloads::render

#include "render/cpu_tiles.hpp"

#include "support/declared.hpp"

#include <weft/workloads/render.hpp>

#include <utility>

namespace weft::workloads {
namespace render {

namespace kernel = kernels::render;

// The bins are not declared: an unrelated call may get their address next, and would seem to lack an edge.
Launch draw_tiled(TaskSystem& tasks, const TiledFrame<std::uint64_t>& frame, const std::shared_ptr<const void>& owner,
                  int tile_jobs, const LaunchOptions& options, std::source_location where) {
  const auto bin = [frame, owner](std::size_t part) {
    kernel::bin_circles(frame.circles, frame.extent, part, frame.bins);
  };
  const Launch binned = tasks.launch(kernel::bin_parts(frame.circles.size()), bin,
                                     {.name = step_name(options, "bin circles"),
                                      .after = options.after,
                                      .priority = options.priority,
                                      .reads = {frame.circles}},
                                     where);

  const kernel::TileGrid grid = kernel::tile_grid(frame.extent);
  std::vector<Launch> jobs;
  for (const Range tiles : split_into_jobs(grid.count(), tile_jobs)) {
    auto draw_tile = [frame, owner, first = tiles.begin](std::size_t i) {
      kernel::draw_tile(frame.circles, frame.extent, frame.bins, first + static_cast<int>(i), frame.image);
    };
    jobs.push_back(
        tasks.launch(tiles.size(), std::move(draw_tile),
                     with_declarations_of(options, {.name = step_name(options, "draw tiles"),
                                                    .after = {binned},
                                                    .priority = options.priority,
                                                    .reads = {frame.circles},
                                                    .writes = regions_of(tiles, grid, frame.extent, frame.image)}),
                     where));
  }
  if (jobs.size() == 1) return jobs.front();
  return tasks.launch(0, [](std::size_t) {}, {.name = "frame drawn", .after = std::move(jobs)}, where);
}

}  // namespace render

Launch draw_circles(TaskSystem& tasks, std::span<const kernels::render::Circle> circles, kernels::render::Extent extent,
                    std::span<float> image, const LaunchOptions& options, std::source_location where) {
  render::require_drawable(circles.size(), extent, image.size());
  const std::size_t words = kernels::render::bin_words(circles.size(), extent);
  const std::shared_ptr<std::uint64_t[]> bins = std::make_unique_for_overwrite<std::uint64_t[]>(words);
  return as_one(tasks, options, {circles}, {image}, where, [&](const LaunchOptions& own) {
    return render::draw_tiled(tasks, {circles, extent, image, {bins.get(), words}}, bins, 1, own, where);
  });
}

}  // namespace weft::workloads

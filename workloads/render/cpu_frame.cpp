#include "render/cpu_frame.hpp"

#include "render/tile_jobs.hpp"
#include "support/declared.hpp"
#include "support/free_memory.hpp"

#include <weft/kernels/detail/textbook.hpp>
#include <weft/workloads/render.hpp>

#include <algorithm>
#include <utility>

namespace weft::workloads {
namespace render {
namespace {

namespace kernel = kernels::render;

Range only_row(std::size_t y) { return {static_cast<int>(y), static_cast<int>(y) + 1}; }

/// The bins are not declared: an unrelated call may get their address next, and would seem to lack an edge.
Launch draw_tiled(TaskSystem& tasks, const TiledFrame<std::uint64_t>& frame, const std::shared_ptr<const void>& owner,
                  int tile_jobs, const LaunchOptions& options,
                  std::source_location where = std::source_location::current()) {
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

}  // namespace

CpuFrame::CpuFrame(Scenery scenery, const Plan& plan)
    : plan_(plan), memory_(std::make_shared<Memory>(Memory{std::move(scenery), Image(plan.extent)})) {
  if (plan.method != Method::tiled) return;
  const std::size_t words = kernel::bin_words(circles().size(), plan.extent);
  require_memory(words + plan.extent.floats() / 2, sizeof(std::uint64_t));  // The image has no pages yet.
  memory_->bins.resize(words);
}

Launch CpuFrame::advance(TaskSystem& tasks, std::uint32_t frame, const Launch& after) const {
  constexpr std::size_t task_flakes = 8192;
  const std::span<const Drift> drifts = memory_->scenery.drifts;
  const auto place = [memory = memory_, frame](weft::Range flakes) {
    memory->scenery.place(flakes.first, flakes.last, frame);
  };
  return tasks.launch(blocks(drifts.size(), task_flakes), place,
                      {.name = "advance", .after = {after}, .reads = {drifts}, .writes = {circles()}});
}

Launch CpuFrame::clear(TaskSystem& tasks, const Launch& after) const {
  const auto clear_row = [memory = memory_](std::size_t y) {
    const std::span<float> row = memory->image.rows(only_row(y));
    std::fill(row.begin(), row.end(), 1.0F);
  };
  return tasks.launch(plan_.extent.height, clear_row,
                      {.name = "clear", .after = {after}, .writes = {memory_->image.floats()}});
}

Launch CpuFrame::draw(TaskSystem& tasks, const Launch& after) const {
  const Extent extent = plan_.extent;
  const std::span<float> image = memory_->image.floats();
  if (plan_.method == Method::tiled) {
    return draw_tiled(tasks, {circles(), extent, image, memory_->bins}, memory_, plan_.tile_jobs, {.after = {after}});
  }
  const auto named = [&](const char* name) {
    return LaunchOptions{.name = name, .after = {after}, .reads = {circles()}, .writes = {image}};
  };
  if (plan_.method == Method::per_pixel) {
    const auto draw_row = [memory = memory_, extent](std::size_t y) {
      kernel::draw_per_pixel(memory->scenery.circles, extent, only_row(y), memory->image.rows(only_row(y)));
    };
    return tasks.launch(extent.height, draw_row, named("draw pixels"));
  }
  const auto draw_all = [memory = memory_, extent](std::size_t) {
    kernel::draw_in_order(memory->scenery.circles, extent, {0, extent.height}, memory->image.floats());
  };
  return tasks.launch(1, draw_all, named("draw circles"));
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

#include "render/cpu_frame.hpp"

#include <algorithm>
#include <utility>

namespace weft::workloads::render {
namespace {

namespace kernel = kernels::render;

Range only_row(std::size_t y) { return {static_cast<int>(y), static_cast<int>(y) + 1}; }

}  // namespace

CpuFrame::CpuFrame(std::vector<Circle> circles, const Plan& plan)
    : plan_(plan), memory_(std::make_shared<Memory>(Memory{std::move(circles), Image(plan.extent)})) {
  if (plan.method == Method::tiled) memory_->bins.resize(kernel::bin_words(memory_->circles.size(), plan.extent));
}

Launch CpuFrame::clear(TaskSystem& tasks, const Launch& after) const {
  const auto clear_row = [memory = memory_](std::size_t y) {
    const std::span<float> row = memory->image.rows(only_row(y));
    std::fill(row.begin(), row.end(), 1.0F);
  };
  return tasks.launch(plan_.extent.height, clear_row, {.name = "clear", .after = {after}});
}

Launch CpuFrame::draw(TaskSystem& tasks, const Launch& after) const {
  if (plan_.method == Method::tiled) return draw_tiled(tasks, after);
  const Extent extent = plan_.extent;
  if (plan_.method == Method::per_pixel) {
    const auto draw_row = [memory = memory_, extent](std::size_t y) {
      kernel::draw_per_pixel(memory->circles, extent, only_row(y), memory->image.rows(only_row(y)));
    };
    return tasks.launch(extent.height, draw_row, {.name = "draw pixels", .after = {after}});
  }
  const auto draw_all = [memory = memory_, extent](std::size_t) {
    kernel::draw_in_order(memory->circles, extent, {0, extent.height}, memory->image.floats());
  };
  return tasks.launch(1, draw_all, {.name = "draw circles", .after = {after}});
}

Launch CpuFrame::draw_tiled(TaskSystem& tasks, const Launch& after) const {
  const Extent extent = plan_.extent;
  const auto bin = [memory = memory_, extent](std::size_t part) {
    kernel::bin_circles(memory->circles, extent, part, memory->bins);
  };
  const Launch binned =
      tasks.launch(kernel::bin_parts(memory_->circles.size()), bin, {.name = "bin circles", .after = {after}});

  std::vector<Launch> jobs;
  for (const Range tiles : split_into_jobs(kernel::tile_grid(extent).count(), plan_.tile_jobs)) {
    auto draw_tile = [memory = memory_, extent, first = tiles.begin](std::size_t i) {
      kernel::draw_tile(memory->circles, extent, memory->bins, first + static_cast<int>(i), memory->image.floats());
    };
    jobs.push_back(tasks.launch(tiles.size(), std::move(draw_tile), {.name = "draw tiles", .after = {binned}}));
  }
  if (jobs.size() == 1) return jobs.front();
  return tasks.launch(0, [](std::size_t) {}, {.name = "frame drawn", .after = std::move(jobs)});
}

}  // namespace weft::workloads::render

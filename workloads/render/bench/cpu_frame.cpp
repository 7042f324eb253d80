#include "render/bench/cpu_frame.hpp"

#include "render/cpu_tiles.hpp"
#include "support/free_memory.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <algorithm>
#include <utility>

namespace weft::workloads::render {
namespace {

namespace kernel = kernels::render;

Range only_row(std::size_t y) { return {static_cast<int>(y), static_cast<int>(y) + 1}; }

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

}  // namespace weft::workloads::render

#include "stencil/cpu_stencil.hpp"

#include "support/declared.hpp"
#include "support/host_scratch.hpp"

#include <weft/kernels/detail/rounding.hpp>
#include <weft/workloads/stencil.hpp>

namespace weft::workloads {
namespace stencil_workload {
namespace {

constexpr std::size_t most_cpu_slabs = 16;
constexpr std::size_t least_task_cells = std::size_t{1} << 14;
constexpr std::size_t tasks_per_thread = 8;
/// A task takes a band of rows through several planes. Three planes of the band should fit a core's own cache.
constexpr std::size_t band_bytes = std::size_t{64} << 10;
/// A grid of this size would not stay in the caches anyway.
constexpr std::size_t streaming_bytes = std::size_t{32} << 20;
/// The rings of this many steps still fit that cache. Each step takes a row on both sides of a band, so it needs some.
constexpr std::size_t most_steps_per_pass = 4;
constexpr std::size_t band_rows_per_step = 4;

using kernels::divided_up;

std::size_t rows_that_fit(std::size_t row_bytes) { return band_bytes / std::max<std::size_t>(row_bytes, 1); }

template <class T>
Launch launch_tuned(TaskSystem& tasks, Steps<T> steps, const LaunchOptions& options, std::source_location where) {
  steps = in_passes(steps, CpuMethod::tuned);
  if (steps.spare_cells() != 0)
    steps.spare = std::reinterpret_pointer_cast<T>(host_scratch(steps.spare_cells() * sizeof(T)));
  return launch_steps(tasks, steps, CpuMethod::tuned, options, where);
}

}  // namespace

std::size_t steps_per_pass(Sides sides, std::size_t cell_bytes, CpuMethod method) {
  if (method == CpuMethod::naive || sides[0] * sides[1] * sides[2] * cell_bytes < streaming_bytes) return 1;
  return std::clamp<std::size_t>(rows_that_fit(sides[2] * cell_bytes) / band_rows_per_step, 1, most_steps_per_pass);
}

template <class T>
Launch launch_slab(TaskSystem& tasks, const kernels::StencilPass<T>& slab, CpuMethod method,
                   std::shared_ptr<CpuScratch<T>> scratch, const LaunchOptions& options, std::source_location where) {
  const std::size_t columns = std::max<std::size_t>(slab.columns, 1);
  const std::size_t band_rows = std::clamp<std::size_t>(rows_that_fit(columns * sizeof(T)), 1, slab.rows);
  const std::size_t bands = divided_up(slab.rows, band_rows);
  const std::size_t depth = std::max({divided_up(least_task_cells, band_rows * columns), fewest_planes(slab.steps),
                                      slab.planes * bands / (tasks_per_thread * tasks.threads())});
  const bool is_large = slab.planes * slab.rows * slab.columns * sizeof(T) >= streaming_bytes;
  const auto stores = is_large ? kernels::Stores::streaming : kernels::Stores::cached;

  auto task = [=, scratch = std::move(scratch)](Range band, Range planes) {
    kernels::StencilPass<T> layer = slab;
    layer.first_plane = slab.first_plane + planes.first;
    layer.end_plane = slab.first_plane + planes.last;
    if (method == CpuMethod::naive) return kernels::stencil_plain(layer, band.first, band.last);
    kernels::stencil_pass(layer, band.first, band.last, scratch->rings.local(), stores);
  };
  return tasks.launch(tiles(slab.rows, slab.end_plane - slab.first_plane, band_rows, depth), std::move(task), options,
                      where);
}

template <class T>
Launch launch_steps(TaskSystem& tasks, const Steps<T>& steps, CpuMethod method, const LaunchOptions& options,
                    std::source_location where) {
  const auto scratch = std::make_shared<CpuScratch<T>>();
  scratch->spare = steps.spare;
  const auto launch_one = [&](const kernels::StencilPass<T>& slab, const LaunchOptions& own) {
    return launch_slab(tasks, slab, method, scratch, own, where);
  };
  return launch_slabs(steps, steps.slabs(least_slab_cells, most_cpu_slabs), options, launch_one,
                      [&](const LaunchOptions& own) { return tasks.launch(0, [](std::size_t) {}, own, where); });
}

template Launch launch_slab(TaskSystem&, const kernels::StencilPass<float>&, CpuMethod,
                            std::shared_ptr<CpuScratch<float>>, const LaunchOptions&, std::source_location);
template Launch launch_slab(TaskSystem&, const kernels::StencilPass<double>&, CpuMethod,
                            std::shared_ptr<CpuScratch<double>>, const LaunchOptions&, std::source_location);
template Launch launch_steps(TaskSystem&, const Steps<float>&, CpuMethod, const LaunchOptions&, std::source_location);
template Launch launch_steps(TaskSystem&, const Steps<double>&, CpuMethod, const LaunchOptions&, std::source_location);

}  // namespace stencil_workload

Launch stencil(TaskSystem& tasks, std::span<const float> input, std::span<float> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(tasks, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_tuned<float>(tasks, {input, output, sides, steps}, own, where);
  });
}

Launch stencil(TaskSystem& tasks, std::span<const double> input, std::span<double> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(tasks, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_tuned<double>(tasks, {input, output, sides, steps}, own, where);
  });
}

}  // namespace weft::workloads

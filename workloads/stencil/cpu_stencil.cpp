#include "stencil/cpu_stencil.hpp"

#include "files/array.hpp"
#include "interface/errors.hpp"
#include "support/declared.hpp"

#include <weft/kernels/detail/rounding.hpp>
#include <weft/workloads/stencil.hpp>

namespace weft::workloads {
namespace stencil_workload {
namespace {

constexpr std::size_t least_slab_cells = std::size_t{1} << 16;
constexpr std::size_t most_cpu_slabs = 16;
constexpr std::size_t least_task_cells = std::size_t{1} << 14;
constexpr std::size_t tasks_per_thread = 8;
/// A task takes a band of rows through several planes. Three planes of the band should fit a core's own cache.
constexpr std::size_t band_bytes = std::size_t{64} << 10;
/// A grid of this size would not stay in the caches anyway.
constexpr std::size_t streaming_bytes = std::size_t{32} << 20;

using kernels::divided_up;

}  // namespace

CpuMethod cpu_method_named(const std::string& algorithm) {
  if (algorithm == "tuned") return CpuMethod::tuned;
  if (algorithm == "naive") return CpuMethod::naive;
  if (algorithm == "shared") throw InputError("--algorithm shared needs a GPU; the CPU has tuned and naive");
  throw InputError("--algorithm must be tuned, naive or shared, not '" + algorithm + "'");
}

template <class T>
Steps<T> with_spare(Steps<T> steps) {
  if (steps.spare_cells() == 0) return steps;
  const auto grid = std::make_shared<Array>(type_of<T>, Shape{steps.spare_cells()}, "the stencil's third grid");
  steps.spare = {grid, grid->template values<T>().data()};
  return steps;
}

template <class T>
Launch launch_steps(TaskSystem& tasks, const Steps<T>& steps, CpuMethod method, const LaunchOptions& options,
                    std::source_location where) {
  const std::size_t rows = steps.sides[1];
  const std::size_t columns = std::max<std::size_t>(steps.sides[2], 1);
  const std::size_t band_rows = std::clamp<std::size_t>(band_bytes / sizeof(T) / columns, 1, rows);
  const std::size_t bands = divided_up(rows, band_rows);
  const std::size_t depth = std::max(divided_up(least_task_cells, band_rows * columns),
                                     steps.sides[0] * bands / (tasks_per_thread * tasks.threads()));
  const auto stores =
      steps.output.size_bytes() >= streaming_bytes ? kernels::Stores::streaming : kernels::Stores::cached;

  const auto launch_slab = [&](const kernels::StencilSlab<T>& slab, const LaunchOptions& own) {
    auto task = [=, spare = steps.spare](Range band, Range planes) {
      kernels::StencilSlab<T> layer = slab;
      layer.first_plane = slab.first_plane + planes.first;
      layer.end_plane = slab.first_plane + planes.last;
      if (method == CpuMethod::naive) return kernels::stencil_plain(layer, band.first, band.last);
      kernels::stencil_vector(layer, band.first, band.last, stores);
    };
    return tasks.launch(tiles(rows, slab.end_plane - slab.first_plane, band_rows, depth), std::move(task), own, where);
  };
  return launch_slabs(steps, steps.slabs(least_slab_cells, most_cpu_slabs), options, launch_slab,
                      [&](const LaunchOptions& own) { return tasks.launch(0, [](std::size_t) {}, own, where); });
}

template Steps<float> with_spare(Steps<float>);
template Steps<double> with_spare(Steps<double>);
template Launch launch_steps(TaskSystem&, const Steps<float>&, CpuMethod, const LaunchOptions&, std::source_location);
template Launch launch_steps(TaskSystem&, const Steps<double>&, CpuMethod, const LaunchOptions&, std::source_location);

}  // namespace stencil_workload

Launch stencil(TaskSystem& tasks, std::span<const float> input, std::span<float> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(tasks, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_steps(tasks, with_spare<float>({input, output, sides, steps}), CpuMethod::tuned, own, where);
  });
}

Launch stencil(TaskSystem& tasks, std::span<const double> input, std::span<double> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(tasks, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_steps(tasks, with_spare<double>({input, output, sides, steps}), CpuMethod::tuned, own, where);
  });
}

}  // namespace weft::workloads

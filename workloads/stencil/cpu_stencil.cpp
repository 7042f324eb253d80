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
/// Each slab reads two planes again, and a rank has fewer to begin with.
constexpr std::size_t most_slabs_of_rank = 4;
constexpr std::size_t least_task_cells = std::size_t{1} << 14;
constexpr std::size_t tasks_per_thread = 8;
/// A task takes a band of rows through several planes. Three planes of the band should fit a core's own cache.
constexpr std::size_t band_bytes = std::size_t{64} << 10;
/// A grid of this size would not stay in the caches anyway.
constexpr std::size_t streaming_bytes = std::size_t{32} << 20;

using kernels::divided_up;

/// The launch keeps `kept`.
template <class T>
Launch launch_slab(TaskSystem& tasks, const kernels::StencilSlab<T>& slab, CpuMethod method, std::shared_ptr<T> kept,
                   const LaunchOptions& options, std::source_location where) {
  const std::size_t columns = std::max<std::size_t>(slab.columns, 1);
  const std::size_t band_rows = std::clamp<std::size_t>(band_bytes / sizeof(T) / columns, 1, slab.rows);
  const std::size_t bands = divided_up(slab.rows, band_rows);
  const std::size_t depth = std::max(divided_up(least_task_cells, band_rows * columns),
                                     slab.planes * bands / (tasks_per_thread * tasks.threads()));
  const bool is_large = slab.planes * slab.rows * slab.columns * sizeof(T) >= streaming_bytes;
  const auto stores = is_large ? kernels::Stores::streaming : kernels::Stores::cached;

  auto task = [=, kept = std::move(kept)](Range band, Range planes) {
    kernels::StencilSlab<T> layer = slab;
    layer.first_plane = slab.first_plane + planes.first;
    layer.end_plane = slab.first_plane + planes.last;
    if (method == CpuMethod::naive) return kernels::stencil_plain(layer, band.first, band.last);
    kernels::stencil_vector(layer, band.first, band.last, stores);
  };
  return tasks.launch(tiles(slab.rows, slab.end_plane - slab.first_plane, band_rows, depth), std::move(task), options,
                      where);
}

/// What `launch_share` needs of a device.
template <class T>
struct CpuOfRank {
  void launch(const kernels::StencilSlab<T>& slab, const LaunchOptions& options) const {
    launch_slab<T>(ranks.tasks(), slab, method, nullptr, options, std::source_location::current());
  }
  [[nodiscard]] Launch send(std::span<const T> plane, std::size_t side, const LaunchOptions& options) const {
    return ranks.send(std::as_bytes(plane), *share.neighbours[side], halo_tag, options,
                      std::source_location::current());
  }
  void receive(std::span<T> plane, std::size_t side, const LaunchOptions& options) const {
    ranks.receive(std::as_writable_bytes(plane), *share.neighbours[side], halo_tag, options,
                  std::source_location::current());
  }

  Ranks& ranks;
  const Share& share;
  CpuMethod method;
};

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
  const auto launch_one = [&](const kernels::StencilSlab<T>& slab, const LaunchOptions& own) {
    return launch_slab(tasks, slab, method, steps.spare, own, where);
  };
  return launch_slabs(steps, steps.slabs(least_slab_cells, most_cpu_slabs), options, launch_one,
                      [&](const LaunchOptions& own) { return tasks.launch(0, [](std::size_t) {}, own, where); });
}

template <class T>
Launch launch_share_on_cpu(Ranks& ranks, const Share& share, std::array<std::span<T>, 2> grids, std::size_t count,
                           CpuMethod method) {
  CpuOfRank<T> cpu{ranks, share, method};
  const std::size_t slabs = std::clamp<std::size_t>(grids[0].size() / least_slab_cells, 1, most_slabs_of_rank);
  return launch_share(ranks.tasks(), share, grids, count, slabs, cpu);
}

template Launch launch_share_on_cpu(Ranks&, const Share&, std::array<std::span<float>, 2>, std::size_t, CpuMethod);
template Launch launch_share_on_cpu(Ranks&, const Share&, std::array<std::span<double>, 2>, std::size_t, CpuMethod);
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

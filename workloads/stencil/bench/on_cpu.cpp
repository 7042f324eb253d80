#include "stencil/bench/on_cpu.hpp"

#include "files/array.hpp"
#include "interface/errors.hpp"

namespace weft::workloads::stencil_workload {
namespace {

/// Each slab reads its rims again, and a rank has fewer to begin with.
constexpr std::size_t most_slabs_of_rank = 4;

/// What `launch_share` needs of a device.
template <class T>
struct CpuOfRank {
  void launch(const kernels::StencilPass<T>& slab, const LaunchOptions& options) const {
    launch_slab<T>(ranks.tasks(), slab, method, scratch, options, std::source_location::current());
  }
  [[nodiscard]] Launch send(std::span<const T> planes, std::size_t side, const LaunchOptions& options) const {
    return ranks.send(std::as_bytes(planes), *share.neighbours[side], halo_tag, options,
                      std::source_location::current());
  }
  void receive(std::span<T> planes, std::size_t side, const LaunchOptions& options) const {
    ranks.receive(std::as_writable_bytes(planes), *share.neighbours[side], halo_tag, options,
                  std::source_location::current());
  }

  Ranks& ranks;
  const Share& share;
  CpuMethod method;
  std::size_t steps_per_pass = method == CpuMethod::tuned ? share.halo : 1;
  std::shared_ptr<CpuScratch<T>> scratch = std::make_shared<CpuScratch<T>>();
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
Launch launch_share_on_cpu(Ranks& ranks, const Share& share, std::array<std::span<T>, 2>& grids, std::size_t count,
                           CpuMethod method) {
  CpuOfRank<T> cpu{ranks, share, method};
  const std::size_t slabs = std::clamp<std::size_t>(grids[0].size() / least_slab_cells, 1, most_slabs_of_rank);
  return launch_share(ranks.tasks(), share, grids, count, slabs, cpu);
}

template Launch launch_share_on_cpu(Ranks&, const Share&, std::array<std::span<float>, 2>&, std::size_t, CpuMethod);
template Launch launch_share_on_cpu(Ranks&, const Share&, std::array<std::span<double>, 2>&, std::size_t, CpuMethod);
template Steps<float> with_spare(Steps<float>);
template Steps<double> with_spare(Steps<double>);

}  // namespace weft::workloads::stencil_workload

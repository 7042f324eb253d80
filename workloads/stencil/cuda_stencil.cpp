#include "stencil/cuda_stencil.hpp"

#include "support/declared.hpp"

#include <weft/workloads/stencil_cuda.hpp>

namespace weft::workloads {
namespace stencil_workload {
namespace {

constexpr std::size_t most_gpu_slabs = 8;

}  // namespace

template <class T>
Launch launch_steps(cuda::Device& gpu, const Steps<T>& steps, const CudaMethod& method, const LaunchOptions& options,
                    std::source_location where) {
  const auto launch_slab = [&](const kernels::StencilSlab<T>& slab, const LaunchOptions& own) {
    auto enqueue = [slab, method, spare = steps.spare](cudaStream_t stream) {
      kernels::stencil(slab, stream, method.kernel, method.block);
    };
    return gpu.launch(std::move(enqueue), own, where);
  };
  return launch_slabs(steps, steps.slabs(method.least_slab_cells, most_gpu_slabs), options, launch_slab,
                      [&](const LaunchOptions& own) { return gpu.launch([](cudaStream_t) {}, own, where); });
}

template Launch launch_steps(cuda::Device&, const Steps<float>&, const CudaMethod&, const LaunchOptions&,
                             std::source_location);
template Launch launch_steps(cuda::Device&, const Steps<double>&, const CudaMethod&, const LaunchOptions&,
                             std::source_location);

}  // namespace stencil_workload

Launch stencil(cuda::Device& gpu, std::span<const float> input, std::span<float> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(gpu, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_steps(gpu, with_spare<float>({input, output, sides, steps}, gpu), {}, own, where);
  });
}

Launch stencil(cuda::Device& gpu, std::span<const double> input, std::span<double> output,
               std::array<std::size_t, 3> sides, std::size_t steps, const LaunchOptions& options,
               std::source_location where) {
  using namespace stencil_workload;
  return as_one(gpu, options, {input}, {output}, where, [&](const LaunchOptions& own) {
    return launch_steps(gpu, with_spare<double>({input, output, sides, steps}, gpu), {}, own, where);
  });
}

}  // namespace weft::workloads

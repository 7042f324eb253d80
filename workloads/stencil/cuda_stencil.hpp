#pragma once

#include "stencil/steps.hpp"

#include <weft/cuda/device.hpp>
#include <weft/kernels/stencil_cuda.hpp>

#include <source_location>

namespace weft::workloads::stencil_workload {

struct CudaMethod {
  kernels::StencilKernel kernel = kernels::StencilKernel::tuned;
  unsigned block = 8;
  /// A slab should last several times as long as it takes to launch one.
  std::size_t least_slab_cells = std::size_t{1} << 24;
};

/// Gives the steps their spare grid, in device memory.
template <class T>
[[nodiscard]] Steps<T> with_spare(Steps<T> steps, cuda::Device& gpu) {
  const auto grid = std::make_shared<cuda::DeviceBuffer<T>>(gpu.device_buffer<T>(steps.spare_cells()));
  steps.spare = {grid, grid->data()};
  return steps;
}

template <class T>
Launch launch_steps(cuda::Device& gpu, const Steps<T>& steps, const CudaMethod& method,
                    const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads::stencil_workload

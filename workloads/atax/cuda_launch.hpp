#pragma once

#include "atax/operands.hpp"
#include "support/declared.hpp"

#include <weft/cuda/device.hpp>

#include <memory>

namespace weft::workloads::atax_workload {

template <class T, class Sum>
using DeviceKernel = void (*)(kernels::MatrixView<T> a, std::span<const T> x, std::span<T> y, std::span<Sum> scratch,
                              cudaStream_t stream);

/// The launch keeps `scratch`.
template <class T, class Sum>
Launch launch_kernel(cuda::Device& gpu, DeviceKernel<T, Sum> kernel, const Operands<T>& arrays,
                     const std::shared_ptr<const cuda::DeviceBuffer<std::byte>>& scratch, const LaunchOptions& options,
                     std::source_location where) {
  const auto enqueue = [kernel, arrays, scratch](cudaStream_t stream) {
    kernel(arrays.matrix(), arrays.x, arrays.y,
           {reinterpret_cast<Sum*>(scratch->data()), scratch->size() / sizeof(Sum)}, stream);
  };
  return gpu.launch(enqueue, declared(options, "atax", {arrays.a, arrays.x}, {arrays.y, scratch->span()}), where);
}

}  // namespace weft::workloads::atax_workload

#include "atax/cuda_launch.hpp"

#include <weft/kernels/atax_cuda.hpp>
#include <weft/workloads/atax_cuda.hpp>

namespace weft::workloads {
namespace {

template <class T>
Launch launch_atax(cuda::Device& gpu, const atax_workload::Operands<T>& arrays, const LaunchOptions& options,
                   std::source_location where) {
  const std::size_t bytes = kernels::atax_scratch_size<T>(arrays.matrix().rows, arrays.matrix().columns) * sizeof(T);
  const auto scratch = std::make_shared<const cuda::DeviceBuffer<std::byte>>(gpu.device_buffer<std::byte>(bytes));
  return atax_workload::launch_kernel<T, T>(gpu, kernels::atax<T>, arrays, scratch, options, where);
}

}  // namespace

Launch atax(cuda::Device& gpu, std::span<const float> a, std::span<const float> x, std::span<float> y,
            const LaunchOptions& options, std::source_location where) {
  return launch_atax<float>(gpu, {a, x, y}, options, where);
}

Launch atax(cuda::Device& gpu, std::span<const double> a, std::span<const double> x, std::span<double> y,
            const LaunchOptions& options, std::source_location where) {
  return launch_atax<double>(gpu, {a, x, y}, options, where);
}

}  // namespace weft::workloads

#include "conv/launches_cuda.hpp"

#include "support/declared.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/conv_cuda.hpp>
#include <weft/workloads/conv_cuda.hpp>

#include <stdexcept>

namespace weft::workloads {
namespace conv {
namespace {

/// The other operands are device memory, so this is an easy mistake, and reading the filter would crash.
void require_host_filter(const float* filter) {
  cudaPointerAttributes attributes{};
  cuda::check(cudaPointerGetAttributes(&attributes, filter), "looking up the filter's memory");
  if (attributes.type == cudaMemoryTypeDevice) throw std::invalid_argument("the filter must be in host memory");
}

}  // namespace

Launch launch(cuda::Device& gpu, DeviceKernel kernel, const kernels::ConvOperands& operands,
              const LaunchOptions& options, std::source_location where) {
  validate(operands);
  const auto enqueue = [kernel, operands](cudaStream_t stream) {
    require_host_filter(operands.filter.data());
    kernel(operands, stream);
  };
  return gpu.launch(enqueue, declared(options, "conv", {operands.input, operands.filter}, {operands.output}), where);
}

}  // namespace conv

Launch convolve(cuda::Device& gpu, std::span<const float> input, std::span<float> output,
                std::array<std::size_t, 3> sides, std::span<const float> filter,
                std::array<std::size_t, 3> filter_sides, const LaunchOptions& options, std::source_location where) {
  return conv::launch(gpu, kernels::convolve,
                      {input, conv::from_list(sides), filter, conv::from_list(filter_sides), output}, options, where);
}

}  // namespace weft::workloads

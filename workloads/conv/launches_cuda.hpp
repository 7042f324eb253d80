#pragma once

#include "conv/launches.hpp"

#include <weft/cuda/device.hpp>

namespace weft::workloads::conv {

using DeviceKernel = void (*)(const kernels::ConvOperands& operands, cudaStream_t stream);

/// The public `convolve`, with a choice of kernel.
Launch launch(cuda::Device& gpu, DeviceKernel kernel, const kernels::ConvOperands& operands,
              const LaunchOptions& options, std::source_location where);

}  // namespace weft::workloads::conv

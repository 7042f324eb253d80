#pragma once

#include <weft/kernels/conv.hpp>

#include <cuda_runtime_api.h>

// The input and the output are device memory, of any alignment. The call only enqueues; a failure to do so is left as
// CUDA's last error.
namespace weft::kernels {

/// The filter is host memory. It is read before the call returns and travels in the kernels' parameters, so
/// convolutions with different filters may run at once.
void convolve(const ConvOperands& operands, cudaStream_t stream);

}  // namespace weft::kernels

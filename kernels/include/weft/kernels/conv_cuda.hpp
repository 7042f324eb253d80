#pragma once

#include <weft/kernels/conv.hpp>

#include <cuda_runtime_api.h>

// The input and the output are device memory, of any alignment. These calls only enqueue; a failure to do so is left as
// CUDA's last error. Both give the same values.
namespace weft::kernels {

/// The filter is host memory. It is read before the call returns and travels in the kernels' parameters, so
/// convolutions with different filters may run at once.
void conv_cuda(const ConvOperands& operands, cudaStream_t stream);

/// A thread for each output, which reads all its taps from memory. The filter is host memory, as above.
void conv_naive_cuda(const ConvOperands& operands, cudaStream_t stream);

}  // namespace weft::kernels

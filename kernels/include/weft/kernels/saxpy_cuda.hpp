#pragma once

#include <cuda_runtime_api.h>

#include <span>

namespace weft::kernels {

/// Enqueues result = a·x + y on device memory, with the contract and the bits of <weft/kernels/saxpy.hpp>. It is
/// fastest when the three spans are aligned alike within 16 bytes. A launch error is left for `cudaGetLastError`.
void saxpy_cuda(float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
                cudaStream_t stream);

}  // namespace weft::kernels

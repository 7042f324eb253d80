#pragma once

#include <cuda_runtime_api.h>

#include <span>

namespace weft::kernels {

/// Enqueues result = a·x + y on device memory, with the contract and the bits of <weft/kernels/saxpy.hpp>. It is
/// fastest when the three spans are aligned alike within 16 bytes. A launch error is left for `cudaGetLastError`.
/// Throws `std::invalid_argument` unless `block_size` is 16 to 1024.
void saxpy(float a, std::span<const float> x, std::span<const float> y, std::span<float> result, cudaStream_t stream,
           unsigned block_size = 1024);

}  // namespace weft::kernels

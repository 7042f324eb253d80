#pragma once

#include <weft/kernels/stencil.hpp>

#include <cuda_runtime_api.h>

#include <cstdint>

namespace weft::kernels {

enum class StencilKernel : std::uint8_t {
  tuned,   ///< A thread marches through planes with their values in registers. A block is `block` warps.
  naive,   ///< A thread for each cell. A block is `block` warps.
  shared,  ///< A block is a cube of side `block`, which it copies to shared memory with its halo.
};

/// Enqueues a slab whose grids are device memory, with the bits of <weft/kernels/stencil.hpp>. `block` is 1, 2, 4 or 8,
/// else it throws `std::invalid_argument`. A launch error is left for `cudaGetLastError`.
template <class T>
void stencil(const StencilSlab<T>& slab, cudaStream_t stream, StencilKernel kernel = StencilKernel::tuned,
             unsigned block = 8);

}  // namespace weft::kernels

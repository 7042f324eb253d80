#pragma once

// Textbook kernels, which give each item a thread and leave the size of a block to the caller.

#include <climits>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace weft::kernels {

/// Throws `std::invalid_argument` if no grid of such blocks covers the items.
inline unsigned blocks_for(std::size_t items, unsigned block_size) {
  if (block_size == 0 || block_size > 1024 || items / block_size >= INT_MAX) {
    throw std::invalid_argument("blocks of " + std::to_string(block_size) + " threads cannot cover " +
                                std::to_string(items) + " items");
  }
  return static_cast<unsigned>((items + block_size - 1) / block_size);
}

__device__ inline std::size_t own_item() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace weft::kernels

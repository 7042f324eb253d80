#pragma once

// How the kernels that fill and check a test's arrays share them out.

#include "scan/bench/device_problem.hpp"

namespace weft::workloads::scan {

inline constexpr unsigned fill_blocks = 1024;
inline constexpr unsigned fill_threads = 256;
inline constexpr unsigned check_threads = 64;
inline constexpr unsigned check_blocks = checked_parts / check_threads;
static_assert(checked_parts % check_threads == 0);

__device__ inline std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// An odd length spreads the threads' reads over the memory's channels.
__device__ inline std::size_t part_start(std::size_t part, std::size_t size) {
  constexpr std::size_t least_part = 256;
  const std::size_t start = part * ((size / checked_parts + least_part) | 1);
  return start < size ? start : size;
}

}  // namespace weft::workloads::scan

#pragma once

#include <weft/kernels/detail/search.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels::search {

/// The device memory of one search.
struct DeviceMemory {
  const std::byte* tables;  ///< A copy of `Plan::tables()`, aligned to 16 bytes.
  std::span<std::uint64_t> hits;
  Tally* tally;  ///< Each search resets it.
};

/// Enqueues a pruned plan's search of `parts`, which are in device memory and come from `Plan::divide`.
[[nodiscard]] cudaError_t find_pruned(std::span<const Range> parts, const DeviceMemory& memory, cudaStream_t stream);

/// Enqueues an exhaustive plan's search of `range`, which has 1 to 2^36 points.
[[nodiscard]] cudaError_t find_exhaustively(const Plan& plan, Range range, const DeviceMemory& memory,
                                            cudaStream_t stream);

/// Enqueues `Plan::flag` for 1 to 2^36 points. `tables` and `flags` are in device memory.
[[nodiscard]] cudaError_t flag_points(const Plan& plan, Range range, const std::byte* tables,
                                      std::span<std::uint8_t> flags, cudaStream_t stream);

}  // namespace weft::kernels::search

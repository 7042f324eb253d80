#pragma once

#include "compaction/bench/problem.hpp"

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>

namespace weft::workloads::compaction {

/// Enqueues CUB's DeviceSelect, for at most `scan::cub_most_elements`. With no scratch it enqueues nothing. Either way
/// it returns the scratch that CUB needs.
std::size_t cub_select(const Problem& problem, const Element* input, Element* output, std::size_t* count,
                       std::span<std::byte> scratch, cudaStream_t stream);

/// Thrust's `copy_if` as its users call it: it allocates its own scratch, waits for the stream and returns the count.
std::size_t thrust_select(const Problem& problem, const Element* input, Element* output, cudaStream_t stream);

}  // namespace weft::workloads::compaction

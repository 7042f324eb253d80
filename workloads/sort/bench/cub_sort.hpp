#pragma once

#include <weft/kernels/sort.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>

namespace weft::workloads::sorting {

// Each kind of job is seconds of compiling, so the libraries take every key as unsigned, and Thrust takes no values.
[[nodiscard]] bool has_cub_sort(const kernels::SortJob& job);
[[nodiscard]] bool has_thrust_sort(const kernels::SortJob& job);

/// Enqueues CUB's DeviceRadixSort over the job's `key_bits`. With no scratch it enqueues nothing. Either way it returns
/// the scratch that CUB needs.
std::size_t cub_sort(const kernels::SortJob& job, std::span<std::byte> scratch, cudaStream_t stream);

/// `thrust::sort`, which allocates its own scratch, cannot be told the keys' width, and returns when it is done.
void thrust_sort(std::span<std::uint32_t> keys, cudaStream_t stream);

}  // namespace weft::workloads::sorting

#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::workloads::search {

/// The reference: `thrust::copy_if` over the numbers of every point in `range`. Returns, when it is done, how many it
/// wrote to `hits`, which must have room for them. `problem`, `hits` and `scratch` are in device memory.
[[nodiscard]] std::size_t find_with_thrust(const kernels::search::Problem* problem, kernels::search::Range range,
                                           std::uint64_t* hits, std::span<char> scratch, cudaStream_t stream);

}  // namespace weft::workloads::search

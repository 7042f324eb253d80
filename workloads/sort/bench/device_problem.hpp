#pragma once

// The tests' input and check as kernels, so that large arrays never cross to the host.

#include "sort/bench/problem.hpp"

#include <cuda_runtime_api.h>

#include <span>

namespace weft::workloads::sorting {

/// `values` is empty or as long as `keys`.
void fill_input(std::span<std::uint32_t> keys, std::span<std::uint32_t> values, KeyRecipe recipe, cudaStream_t stream);

/// Replace each element with its `rank_of` and its `key_of`.
void turn_into_ranks(std::span<std::uint32_t> keys, kernels::KeyType type, cudaStream_t stream);
void turn_into_keys(std::span<std::uint32_t> ranks, kernels::KeyType type, cudaStream_t stream);

/// `findings` is device memory.
void examine_output(const kernels::SortJob& job, Findings* findings, cudaStream_t stream);

}  // namespace weft::workloads::sorting

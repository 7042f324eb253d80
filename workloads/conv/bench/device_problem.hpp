#pragma once

#include "conv/bench/problem.hpp"

#include <cuda_runtime_api.h>

#include <span>

// All spans and pointers are device memory.
namespace weft::workloads::conv {

/// The first wrong output. Its index is beyond the last if there is none.
struct Finding {
  unsigned long long index;
  float found;
  float expected;
};

/// Makes the input, and from it and the filter every `exact_output`.
void enqueue_fill(const Problem& problem, std::span<const float> filter, std::span<float> input,
                  std::span<float> expected, cudaStream_t stream);

void enqueue_check(std::span<const float> output, std::span<const float> expected, float tolerance, Finding* finding,
                   cudaStream_t stream);

}  // namespace weft::workloads::conv

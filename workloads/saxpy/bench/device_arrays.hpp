#pragma once

#include "saxpy/bench/problem.hpp"

#include <cuda_runtime_api.h>

#include <cstdint>
#include <span>

// Makes and checks a problem's arrays on the device, since they are too large to carry back and forth.
namespace weft::workloads::axpy {

enum class Rounding : std::uint8_t {
  twice,   ///< The product, then the sum.
  either,  ///< Or only the sum, as with a fused multiply-add.
};

struct Finding {
  unsigned long long index;  ///< Of the first wrong element; not less than the size if there is none.
  float found;
  float expected;
};

void enqueue_fill(const Problem& problem, std::span<float> x, std::span<float> y, cudaStream_t stream);

/// Compares `result` with what the problem's inputs give. `finding` is device memory.
void enqueue_check(const Problem& problem, std::span<const float> result, Rounding rounding, Finding* finding,
                   cudaStream_t stream);

}  // namespace weft::workloads::axpy

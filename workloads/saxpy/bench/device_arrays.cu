#include "saxpy/bench/device_arrays.hpp"

#include <algorithm>

namespace weft::workloads::axpy {
namespace {

constexpr unsigned block_threads = 256;

/// The kernels stride over the array, so any grid will do.
unsigned blocks_for(std::size_t size) {
  return static_cast<unsigned>(std::min<std::size_t>(size / block_threads + 1, 4096));
}

__device__ std::size_t first_index() { return std::size_t{blockIdx.x} * block_threads + threadIdx.x; }
__device__ std::size_t stride() { return std::size_t{gridDim.x} * block_threads; }

__device__ float expected_at(const Problem& problem, std::size_t i, bool is_fused) {
  const float x = problem.x(i);
  float value = problem.y(i);
  for (std::size_t pass = 0; pass < problem.passes; ++pass) {
    value = is_fused ? __fmaf_rn(Problem::a, x, value) : __fadd_rn(__fmul_rn(Problem::a, x), value);
  }
  return value;
}

__global__ void fill(Problem problem, float* x, float* y) {
  for (std::size_t i = first_index(); i < problem.size; i += stride()) {
    x[i] = problem.x(i);
    y[i] = problem.y(i);
  }
}

__global__ void find_first_wrong(Problem problem, const float* result, Rounding rounding, Finding* finding) {
  for (std::size_t i = first_index(); i < problem.size; i += stride()) {
    if (result[i] == expected_at(problem, i, false)) continue;
    if (rounding == Rounding::either && result[i] == expected_at(problem, i, true)) continue;
    atomicMin(&finding->index, static_cast<unsigned long long>(i));
    return;
  }
}

__global__ void read_wrong(Problem problem, const float* result, Finding* finding) {
  if (finding->index >= problem.size) return;
  finding->found = result[finding->index];
  finding->expected = expected_at(problem, finding->index, false);
}

}  // namespace

void enqueue_fill(const Problem& problem, std::span<float> x, std::span<float> y, cudaStream_t stream) {
  fill<<<blocks_for(problem.size), block_threads, 0, stream>>>(problem, x.data(), y.data());
}

void enqueue_check(const Problem& problem, std::span<const float> result, Rounding rounding, Finding* finding,
                   cudaStream_t stream) {
  cudaMemsetAsync(finding, 0xff, sizeof(Finding), stream);  // The launch reports an error, under its name.
  find_first_wrong<<<blocks_for(problem.size), block_threads, 0, stream>>>(problem, result.data(), rounding, finding);
  read_wrong<<<1, 1, 0, stream>>>(problem, result.data(), finding);
}

}  // namespace weft::workloads::axpy

#include "conv/bench/device_problem.hpp"

#include <algorithm>

namespace weft::workloads::conv {
namespace {

constexpr unsigned block_threads = 256;

/// The kernels stride over the array, so any grid will do.
unsigned blocks_for(std::size_t size) {
  return static_cast<unsigned>(std::min<std::size_t>(size / block_threads + 1, 1U << 20U));
}

__device__ std::size_t first_index() { return std::size_t{blockIdx.x} * block_threads + threadIdx.x; }
__device__ std::size_t stride() { return std::size_t{gridDim.x} * block_threads; }

__global__ void fill(Problem problem, float* input) {
  for (std::size_t i = first_index(); i < problem.sides.count(); i += stride()) input[i] = problem.input(i);
}

__global__ void convolve_in_double(Problem problem, const float* input, const float* filter, float* expected) {
  for (std::size_t i = first_index(); i < problem.sides.count(); i += stride()) {
    expected[i] = static_cast<float>(exact_output(input, problem.sides, filter, problem.filter_sides, i));
  }
}

__global__ void find_first_wrong(std::span<const float> output, const float* expected, float tolerance,
                                 Finding* finding) {
  for (std::size_t i = first_index(); i < output.size(); i += stride()) {
    if (is_close(output.data()[i], expected[i], tolerance)) continue;
    if (i < finding->index) atomicMin(&finding->index, static_cast<unsigned long long>(i));
    return;
  }
}

__global__ void read_wrong(std::span<const float> output, const float* expected, Finding* finding) {
  if (finding->index >= output.size()) return;
  finding->found = output.data()[finding->index];
  finding->expected = expected[finding->index];
}

}  // namespace

void enqueue_fill(const Problem& problem, std::span<const float> filter, std::span<float> input,
                  std::span<float> expected, cudaStream_t stream) {
  const unsigned blocks = blocks_for(input.size());
  fill<<<blocks, block_threads, 0, stream>>>(problem, input.data());
  convolve_in_double<<<blocks, block_threads, 0, stream>>>(problem, input.data(), filter.data(), expected.data());
}

void enqueue_check(std::span<const float> output, std::span<const float> expected, float tolerance, Finding* finding,
                   cudaStream_t stream) {
  cudaMemsetAsync(finding, 0xff, sizeof(Finding), stream);  // The launch reports an error, under its name.
  find_first_wrong<<<blocks_for(output.size()), block_threads, 0, stream>>>(output, expected.data(), tolerance,
                                                                            finding);
  read_wrong<<<1, 1, 0, stream>>>(output, expected.data(), finding);
}

}  // namespace weft::workloads::conv

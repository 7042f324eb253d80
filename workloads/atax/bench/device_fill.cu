#include "atax/bench/device_fill.hpp"

#include <algorithm>

namespace weft::workloads::atax_workload {
namespace {

constexpr unsigned block_threads = 256;

/// A thread takes a column of every `gridDim.y`-th row.
template <class T>
__global__ void fill(Problem problem, T* a, T* x) {
  const std::size_t j = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (j >= problem.columns) return;
  if (blockIdx.y == 0) x[j] = problem.x<T>(j);
  for (std::size_t i = blockIdx.y; i < problem.rows; i += gridDim.y) a[i * problem.columns + j] = problem.a<T>(i, j);
}

}  // namespace

template <class T>
void enqueue_fill(const Problem& problem, T* a, T* x, cudaStream_t stream) {
  const dim3 grid(problem.columns / block_threads + 1, std::clamp<std::size_t>(problem.rows / 16, 1, 4096));
  fill<<<grid, block_threads, 0, stream>>>(problem, a, x);
}

template void enqueue_fill(const Problem&, float*, float*, cudaStream_t);
template void enqueue_fill(const Problem&, double*, double*, cudaStream_t);

}  // namespace weft::workloads::atax_workload

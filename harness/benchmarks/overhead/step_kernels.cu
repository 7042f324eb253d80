#include "benchmarks/overhead/step_kernels.hpp"

namespace weft::workloads::overhead {
namespace {

__global__ void empty() {}

__global__ void take_turn(volatile std::uint32_t* turn, std::uint32_t step) {
  if (*turn == step) *turn = step + 1;
}

}  // namespace

void enqueue_empty_kernel(cudaStream_t stream) { empty<<<1, 1, 0, stream>>>(); }

void enqueue_take_turn(std::uint32_t* turn, std::uint32_t step, cudaStream_t stream) {
  take_turn<<<1, 1, 0, stream>>>(turn, step);
}

}  // namespace weft::workloads::overhead

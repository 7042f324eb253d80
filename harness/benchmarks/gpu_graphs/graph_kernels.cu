#include "benchmarks/gpu_graphs/graph_kernels.hpp"

#include "interface/errors.hpp"

#include <weft/cuda/error.hpp>

namespace weft::workloads::gpu_graphs {
namespace {

__device__ std::int64_t now_ns() {
  std::int64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}

__global__ void work(Cell cell) {
  const std::uint64_t result = cell.result();
  for (const std::int64_t start = now_ns(); now_ns() - start < cell.time.count();) {
  }
  cell.values[cell.output] = result;
}

__global__ void advance(LoopState* state) { state->advance(); }

__device__ int count_round(LoopState* state) { return state->keep_going = --state->rounds_left != 0; }

__global__ void count(LoopState* state) { count_round(state); }

#if CUDART_VERSION >= 12040
__global__ void count_and_decide(LoopState* state, cudaGraphConditionalHandle condition) {
  if (count_round(state) == 0) cudaGraphSetConditional(condition, 0);
}
#endif

// No row's other entries add up to its diagonal.
__global__ void positive_definite(double* matrix, std::size_t side, std::uint64_t seed) {
  const std::size_t column = blockIdx.x;
  for (std::size_t row = threadIdx.x; row < side; row += blockDim.x) {
    std::uint64_t bits = (min(row, column) * side + max(row, column) + seed) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
    matrix[column * side + row] = row == column ? static_cast<double>(side) : static_cast<double>(bits >> 11) * 0x1p-53;
  }
}

}  // namespace

void Cell::operator()(cudaStream_t stream) const { work<<<1, 1, 0, stream>>>(*this); }

void enqueue_advance(LoopState* state, cudaStream_t stream) { advance<<<1, 1, 0, stream>>>(state); }

void enqueue_count(LoopState* state, cudaStream_t stream) { count<<<1, 1, 0, stream>>>(state); }

cudaGraph_t make_loop_by_hand([[maybe_unused]] LoopState* state, [[maybe_unused]] cudaStream_t stream) {
#if CUDART_VERSION >= 12040
  constexpr const char* doing = "making a conditional graph by hand";
  cudaGraph_t graph = nullptr;
  cuda::check(cudaGraphCreate(&graph, 0), doing);
  cudaGraphNodeParams repeat{};
  repeat.type = cudaGraphNodeTypeConditional;
  repeat.conditional.type = cudaGraphCondTypeWhile;
  repeat.conditional.size = 1;
  cuda::check(cudaGraphConditionalHandleCreate(&repeat.conditional.handle, graph, 1, cudaGraphCondAssignDefault),
              doing);
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  cuda::check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &repeat), doing);
#else
  cuda::check(cudaGraphAddNode(&node, graph, nullptr, 0, &repeat), doing);
#endif
  cudaGraph_t body = repeat.conditional.phGraph_out[0];
  cuda::check(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed), doing);
  enqueue_advance(state, stream);
  count_and_decide<<<1, 1, 0, stream>>>(state, repeat.conditional.handle);
  cuda::check(cudaStreamEndCapture(stream, &body), doing);
  return graph;
#else
  throw Unavailable("a conditional graph needs CUDA 12.4");
#endif
}

void enqueue_positive_definite(std::span<double> matrix, std::size_t side, std::uint64_t seed, cudaStream_t stream) {
  positive_definite<<<static_cast<unsigned>(side), 256, 0, stream>>>(matrix.data(), side, seed);
}

}  // namespace weft::workloads::gpu_graphs

#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <span>

namespace weft::workloads::gpu_graphs {

/// A kernel of a wide graph, whose result is right only if its inputs were there when it began.
struct Cell {
  std::uint64_t* values;
  std::array<std::uint32_t, 3> inputs;
  std::uint32_t output;
  std::chrono::nanoseconds time;

  [[nodiscard]] constexpr std::uint64_t result() const {
    return 3 * values[inputs[0]] + 5 * values[inputs[1]] + 7 * values[inputs[2]] + output;
  }
  void operator()(cudaStream_t stream) const;
};

struct LoopState {
  int keep_going;
  std::uint32_t rounds_left;
  std::uint32_t value;

  constexpr void advance() { value = 3 * value + rounds_left; }
};

/// The two kernels of a round: one advances the value, and the other counts the round and sets the flag.
void enqueue_advance(LoopState* state, cudaStream_t stream);
void enqueue_count(LoopState* state, cudaStream_t stream);
/// The rounds as a conditional graph, whose second kernel sets the condition itself. Throws `Unavailable` before
/// CUDA 12.4.
[[nodiscard]] cudaGraph_t make_loop_by_hand(LoopState* state, cudaStream_t stream);

/// Fills a square matrix with one that is symmetric and positive definite.
void enqueue_positive_definite(std::span<double> matrix, std::size_t side, std::uint64_t seed, cudaStream_t stream);

}  // namespace weft::workloads::gpu_graphs

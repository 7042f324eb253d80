#include "sort/bench/device_problem.hpp"

namespace weft::workloads::sorting {
namespace {

constexpr unsigned blocks = 1024;
constexpr unsigned threads = 256;

__device__ std::size_t thread_index() { return blockIdx.x * threads + threadIdx.x; }

__global__ void fill(std::uint32_t* keys, std::uint32_t* values, std::size_t size, KeyRecipe recipe) {
  for (std::size_t i = thread_index(); i < size; i += blocks * threads) {
    keys[i] = recipe.key(i);
    if (values != nullptr) values[i] = static_cast<std::uint32_t>(i);
  }
}

__global__ void translate(std::uint32_t* words, std::size_t size, kernels::KeyType type, bool are_keys) {
  for (std::size_t i = thread_index(); i < size; i += blocks * threads) {
    words[i] = are_keys ? rank_of(words[i], type) : key_of(words[i], type);
  }
}

__global__ void clear(Findings* findings) { *findings = {}; }

__global__ void examine(kernels::SortJob job, Findings* findings) {
  if (thread_index() >= job.keys.size()) return;
  Findings own;
  for (std::size_t i = thread_index(); i < job.keys.size(); i += blocks * threads) own.examine(job, i);
  if (own.first_misplaced != Findings::none) atomicMin(&findings->first_misplaced, own.first_misplaced);
  atomicAdd(&findings->hash_difference, own.hash_difference);
}

}  // namespace

void fill_input(std::span<std::uint32_t> keys, std::span<std::uint32_t> values, KeyRecipe recipe, cudaStream_t stream) {
  fill<<<blocks, threads, 0, stream>>>(keys.data(), values.empty() ? nullptr : values.data(), keys.size(), recipe);
}

void turn_into_ranks(std::span<std::uint32_t> keys, kernels::KeyType type, cudaStream_t stream) {
  if (type != kernels::KeyType::uint32) translate<<<blocks, threads, 0, stream>>>(keys.data(), keys.size(), type, true);
}

void turn_into_keys(std::span<std::uint32_t> ranks, kernels::KeyType type, cudaStream_t stream) {
  if (type != kernels::KeyType::uint32)
    translate<<<blocks, threads, 0, stream>>>(ranks.data(), ranks.size(), type, false);
}

void examine_output(const kernels::SortJob& job, Findings* findings, cudaStream_t stream) {
  clear<<<1, 1, 0, stream>>>(findings);
  examine<<<blocks, threads, 0, stream>>>(job, findings);
}

}  // namespace weft::workloads::sorting

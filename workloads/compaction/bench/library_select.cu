#include "compaction/bench/library_select.hpp"

#include <weft/cuda/error.hpp>

#include <cub/device/device_select.cuh>

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>

namespace weft::workloads::compaction {
namespace {

struct IsNotZero {
  __host__ __device__ bool operator()(Element value) const { return value != 0; }
};

struct EqualsNext {
  const Element* input;
  __host__ __device__ bool operator()(Element index) const { return input[index] == input[index + 1]; }
};

std::size_t pairs_in(const Problem& problem) { return problem.size == 0 ? 0 : problem.size - 1; }

}  // namespace

std::size_t cub_select(const Problem& problem, const Element* input, Element* output, std::size_t* count,
                       std::span<std::byte> scratch, cudaStream_t stream) {
  std::size_t bytes = scratch.size();
  const thrust::counting_iterator<Element> indices(0);
  weft::cuda::check(problem.picks_repeats
                        ? cub::DeviceSelect::If(scratch.data(), bytes, indices, output, count,
                                                static_cast<int>(pairs_in(problem)), EqualsNext{input}, stream)
                        : cub::DeviceSelect::If(scratch.data(), bytes, input, output, count,
                                                static_cast<int>(problem.size), IsNotZero{}, stream),
                    "CUB's select");
  return bytes;
}

std::size_t thrust_select(const Problem& problem, const Element* input, Element* output, cudaStream_t stream) {
  const auto policy = thrust::cuda::par.on(stream);
  const thrust::counting_iterator<Element> indices(0);
  const Element* const end =
      problem.picks_repeats ? thrust::copy_if(policy, indices, indices + pairs_in(problem), output, EqualsNext{input})
                            : thrust::copy_if(policy, input, input + problem.size, output, IsNotZero{});
  return static_cast<std::size_t>(end - output);
}

}  // namespace weft::workloads::compaction

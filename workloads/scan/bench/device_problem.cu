#include "scan/bench/device_problem.hpp"

#include "scan/bench/device_parts.cuh"

namespace weft::workloads::scan {
namespace {

template <class T>
__global__ void fill_input(T* input, std::size_t size, InputRecipe recipe) {
  for (std::size_t i = thread_index(); i < size; i += fill_blocks * fill_threads) input[i] = recipe.element<T>(i);
}

template <class T>
__global__ void sum_parts(const T* input, std::size_t size, CheckedPart<T>* parts) {
  const std::size_t part = thread_index();
  const std::size_t end = part_start(part + 1, size);
  kernels::ScanSum<T> sum{};
  for (std::size_t i = part_start(part, size); i < end; ++i) sum += input[i];
  parts[part].sum = sum;
}

template <class T>
__global__ void check_parts(const T* input, const T* output, std::size_t size, Criterion criterion,
                            CheckedPart<T>* parts) {
  const std::size_t part = thread_index();
  const std::size_t begin = part_start(part, size);
  const std::size_t end = part_start(part + 1, size);
  kernels::ScanSum<T> before{};
  for (std::size_t earlier = 0; begin < end && earlier < part; ++earlier) before += parts[earlier].sum;
  parts[part].first_wrong = first_mismatch(input, output, begin, end, before, criterion);
}

}  // namespace

template <class T>
void DeviceProblem<T>::fill(std::span<T> input, InputRecipe recipe, cudaStream_t stream) {
  fill_input<<<fill_blocks, fill_threads, 0, stream>>>(input.data(), input.size(), recipe);
}

template <class T>
void DeviceProblem<T>::check(std::span<const T> input, std::span<const T> output, Criterion criterion,
                             std::span<CheckedPart<T>> parts, cudaStream_t stream) {
  sum_parts<<<check_blocks, check_threads, 0, stream>>>(input.data(), input.size(), parts.data());
  check_parts<<<check_blocks, check_threads, 0, stream>>>(input.data(), output.data(), input.size(), criterion,
                                                          parts.data());
}

template struct DeviceProblem<std::uint32_t>;
template struct DeviceProblem<std::uint64_t>;
template struct DeviceProblem<float>;

}  // namespace weft::workloads::scan

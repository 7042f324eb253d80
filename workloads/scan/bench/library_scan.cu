#include "scan/bench/library_scan.hpp"

#include <weft/cuda/error.hpp>

#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include <thrust/scan.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/version.h>

namespace weft::workloads::scan {

std::string cub_name() {
  return "CUB " + std::to_string(CUB_MAJOR_VERSION) + '.' + std::to_string(CUB_MINOR_VERSION) + '.' +
         std::to_string(CUB_SUBMINOR_VERSION);
}

std::string thrust_name() {
  return "Thrust " + std::to_string(THRUST_MAJOR_VERSION) + '.' + std::to_string(THRUST_MINOR_VERSION) + '.' +
         std::to_string(THRUST_SUBMINOR_VERSION);
}

template <kernels::Scannable T>
std::size_t cub_scan(std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                     std::span<std::byte> scratch, cudaStream_t stream) {
  std::size_t bytes = scratch.size();
  const int count = static_cast<int>(input.size());
  weft::cuda::check(
      kind == kernels::ScanKind::inclusive
          ? cub::DeviceScan::InclusiveSum(scratch.data(), bytes, input.data(), output.data(), count, stream)
          : cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, input.data(), output.data(), count, stream),
      "CUB's scan");
  return bytes;
}

template <kernels::Scannable T>
void thrust_scan(std::span<const T> input, std::span<T> output, kernels::ScanKind kind, cudaStream_t stream) {
  const T* const end = input.data() + input.size();
  if (kind == kernels::ScanKind::inclusive) {
    thrust::inclusive_scan(thrust::cuda::par.on(stream), input.data(), end, output.data());
  } else {
    thrust::exclusive_scan(thrust::cuda::par.on(stream), input.data(), end, output.data());
  }
}

#define WEFT_INSTANTIATE(T)                                                                                \
  template std::size_t cub_scan(std::span<const T>, std::span<T>, kernels::ScanKind, std::span<std::byte>, \
                                cudaStream_t);                                                             \
  template void thrust_scan(std::span<const T>, std::span<T>, kernels::ScanKind, cudaStream_t)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);

}  // namespace weft::workloads::scan

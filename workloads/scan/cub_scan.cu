#include "scan/cub_scan.hpp"

#include <weft/cuda/error.hpp>

#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

namespace weft::workloads::scan {

std::string cub_name() {
  return "CUB " + std::to_string(CUB_MAJOR_VERSION) + '.' + std::to_string(CUB_MINOR_VERSION) + '.' +
         std::to_string(CUB_SUBMINOR_VERSION);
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

template std::size_t cub_scan(std::span<const std::uint32_t>, std::span<std::uint32_t>, kernels::ScanKind,
                              std::span<std::byte>, cudaStream_t);
template std::size_t cub_scan(std::span<const std::uint64_t>, std::span<std::uint64_t>, kernels::ScanKind,
                              std::span<std::byte>, cudaStream_t);
template std::size_t cub_scan(std::span<const float>, std::span<float>, kernels::ScanKind, std::span<std::byte>,
                              cudaStream_t);

}  // namespace weft::workloads::scan

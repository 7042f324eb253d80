#pragma once

#include <weft/kernels/scan.hpp>

#include <cuda_runtime_api.h>

#include <climits>
#include <cstddef>
#include <span>
#include <string>

namespace weft::workloads::scan {

/// Every CUB takes an `int` count, and is tuned for it.
inline constexpr std::size_t cub_most_elements = INT_MAX;

/// Such as "CUB 3.0.1".
[[nodiscard]] std::string cub_name();
[[nodiscard]] std::string thrust_name();

/// Enqueues CUB's DeviceScan. With no scratch it enqueues nothing. Either way it returns the scratch that CUB needs.
template <kernels::Scannable T>
std::size_t cub_scan(std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                     std::span<std::byte> scratch, cudaStream_t stream);

/// Thrust's scan as its users call it: it allocates its own scratch, and waits for the stream.
template <kernels::Scannable T>
void thrust_scan(std::span<const T> input, std::span<T> output, kernels::ScanKind kind, cudaStream_t stream);

}  // namespace weft::workloads::scan

#pragma once

// Prefix sums on a GPU, with the contract of <weft/workloads/scan.hpp>. Scratch comes from the device's pool and goes
// back when the returned launch ends; with too little memory for it, a call throws `cuda::Error`.

#include <weft/cuda.hpp>
#include <weft/workloads/scan.hpp>

namespace weft::workloads {

namespace detail {

template <kernels::Scannable T>
Launch launch_scan(cuda::Device& gpu, std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                   const LaunchOptions& options, std::source_location where);

template <kernels::Scannable T>
Launch launch_scan(TaskSystem& tasks, cuda::Device& gpu, std::span<const T> input, std::span<T> output,
                   kernels::ScanKind kind, const LaunchOptions& options, std::source_location where);

}  // namespace detail

/// For spans in device memory.
template <Summable T>
Launch exclusive_scan(cuda::Device& gpu, std::span<const std::type_identity_t<T>> input, std::span<T> output,
                      const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_scan(gpu, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::exclusive, options, where);
}

/// For spans in device memory.
template <Summable T>
Launch inclusive_scan(cuda::Device& gpu, std::span<const std::type_identity_t<T>> input, std::span<T> output,
                      const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_scan(gpu, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::inclusive, options, where);
}

/// For spans in ordinary host memory, which need not fit on the device: they pass through it in chunks. From the
/// call until its launch ends, a scan holds up to 64 MiB of pinned memory and about as much of the device's.
/// `gpu` belongs to `tasks`.
template <Summable T>
Launch exclusive_scan_host(TaskSystem& tasks, cuda::Device& gpu, std::span<const std::type_identity_t<T>> input,
                           std::span<T> output, const LaunchOptions& options = {},
                           std::source_location where = std::source_location::current()) {
  return detail::launch_scan(tasks, gpu, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::exclusive, options, where);
}

/// Likewise.
template <Summable T>
Launch inclusive_scan_host(TaskSystem& tasks, cuda::Device& gpu, std::span<const std::type_identity_t<T>> input,
                           std::span<T> output, const LaunchOptions& options = {},
                           std::source_location where = std::source_location::current()) {
  return detail::launch_scan(tasks, gpu, detail::without_sign(input), detail::without_sign(output),
                             kernels::ScanKind::inclusive, options, where);
}

}  // namespace weft::workloads

#pragma once

// The CPU scan's vector loops. Their input is whole runs.

#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/kernels/scan.hpp>

#include <cstddef>
#include <span>

namespace weft::kernels {

/// Within a run sums are kept in T, and between runs in ScanSum<T>.
inline constexpr std::size_t run_bytes = 512;
template <class T>
inline constexpr std::size_t run_size = run_bytes / sizeof(T);

template <class T>
[[nodiscard]] ScanSum<T> sum_runs(std::span<const T> input, InstructionSet set) noexcept;

/// `output` begins a cache line. Returns `sum` plus the input's.
template <class T>
[[nodiscard]] ScanSum<T> scan_runs(std::span<const T> input, T* output, ScanSum<T> sum,
                                   const BlockScanOptions& options) noexcept;

}  // namespace weft::kernels

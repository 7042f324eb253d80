#pragma once

// Fills and checks on the device, so that a large test copies nothing to or from the host.

#include "scan/bench/problem.hpp"

#include <cuda_runtime_api.h>

#include <span>

namespace weft::workloads::scan {

/// The check cuts the array into so many parts, and a thread scans each serially.
inline constexpr std::size_t checked_parts = 8192;

template <class T>
struct CheckedPart {
  kernels::ScanSum<T> sum{};
  Mismatch<T> first_wrong{};
};

template <class T>
struct DeviceProblem {
  static void fill(std::span<T> input, InputRecipe recipe, cudaStream_t stream);
  /// Writes all of `parts`, which has `checked_parts` elements.
  static void check(std::span<const T> input, std::span<const T> output, Criterion criterion,
                    std::span<CheckedPart<T>> parts, cudaStream_t stream);
};

}  // namespace weft::workloads::scan

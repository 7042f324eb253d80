#pragma once

#include <weft/kernels/scan.hpp>

#include <span>

// What every scan keeps to, on the CPU and on CUDA.
namespace weft::kernels {

/// An element passes through at most so many float roundings on its way into a result.
inline constexpr int scan_roundings = 48;

/// Throws `std::invalid_argument` unless `output` is `input` itself, or as long and apart from it.
template <Scannable T>
void check_scan_spans(std::span<const T> input, std::span<const T> output);

}  // namespace weft::kernels

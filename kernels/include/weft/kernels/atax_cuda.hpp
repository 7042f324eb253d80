#pragma once

#include <weft/kernels/atax.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>

// y = Aᵀ(A·x) on device memory, for T = float or double. `y` has an element for each column of `a`, as `x` has, and
// overlaps nothing else. These calls only enqueue; a failure to do so is left as CUDA's last error.
namespace weft::kernels {

/// The elements of scratch that `atax` needs, on any GPU.
template <class T>
[[nodiscard]] std::size_t atax_scratch_size(std::size_t rows, std::size_t columns) noexcept;

/// Reads A once, unless a row is longer than 96 KiB for each multiprocessor. The same call on the same GPU gives the
/// same bits. Throws `std::invalid_argument` if a span is too short.
template <class T>
void atax(MatrixView<T> a, std::span<const T> x, std::span<T> y, std::span<T> scratch, cudaStream_t stream);

}  // namespace weft::kernels

#pragma once

// The CUDA kernels that only `--algorithm` selects. Each has the contract of the tuned one that it stands beside.

#include <weft/kernels/atax.hpp>
#include <weft/kernels/compact.hpp>
#include <weft/kernels/conv.hpp>
#include <weft/kernels/detail/scan_pass.hpp>
#include <weft/kernels/render.hpp>
#include <weft/kernels/sort_cuda.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels {

/// Does all items of a textbook pass, with a thread for each, in blocks of 1 to 1024 threads.
template <Scannable T>
void run_scan_pass(const ScanPass<T>& pass, cudaStream_t stream, unsigned block_size = 512);

/// A selection's steps for all candidates, with a thread for each, in blocks of 1 to 1024 threads.
void flag_selected(const Selection& selection, std::span<std::uint64_t> places, cudaStream_t stream,
                   unsigned block_size = 512);
void scatter_selected(const Selection& selection, std::span<const std::uint64_t> places, std::size_t* count,
                      cudaStream_t stream, unsigned block_size = 512);

/// As `plan_split_sort`, with a thread for each key, in blocks of 1 to 1024 threads.
[[nodiscard]] DeviceSortPlan plan_device_split_sort(const SortJob& job, unsigned block_size);

/// A thread for each row, which adds atomically to `sums`, scratch of the size of `y`.
template <class T>
void atax_atomic(MatrixView<T> a, std::span<const T> x, std::span<T> y, std::span<double> sums, cudaStream_t stream);

/// A thread for each output, which reads all its taps from memory. It gives `convolve`'s values.
void convolve_naive(const ConvOperands& operands, cudaStream_t stream);

namespace render::gpu {

/// Overwrites `rows` of `image`. Every pixel visits every circle.
void draw_per_pixel(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> image,
                    cudaStream_t stream);

}  // namespace render::gpu

}  // namespace weft::kernels

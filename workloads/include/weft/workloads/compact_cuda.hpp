#pragma once

// Stream compaction on a GPU, with the contract of <weft/workloads/compact.hpp>. The spans are device memory. `count`
// points to device memory, or to pinned memory for the host to read it. Scratch comes from the device's pool and goes
// back when the returned launch ends; with too little memory for it, a call throws `cuda::Error`.

#include <weft/cuda.hpp>
#include <weft/workloads/compact.hpp>

namespace weft::workloads {

namespace detail {
Launch launch_selection(cuda::Device& gpu, const kernels::Selection& selection, std::size_t* count,
                        const LaunchOptions& options, std::source_location where);
}  // namespace detail

/// The elements that are not zero, in order.
template <kernels::Selectable T>
Launch compact(cuda::Device& gpu, std::span<const std::type_identity_t<T>> input, std::span<T> output,
               std::size_t* count, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current()) {
  return detail::launch_selection(gpu, kernels::Selection::non_zeros(input, output), count, options, where);
}

/// Every index i with input[i] == input[i + 1], ascending.
template <kernels::Selectable T, std::integral Index>
Launch repeats(cuda::Device& gpu, std::span<T> input, std::span<Index> indices, std::size_t* count,
               const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_selection(gpu, kernels::Selection::repeats(input, indices), count, options, where);
}

}  // namespace weft::workloads

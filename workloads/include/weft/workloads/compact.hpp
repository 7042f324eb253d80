#pragma once

// Stream compaction on the CPU, as a step of your own graph.
//
// Each call schedules the work after `options.after` and returns at once. The spans and `count` live until the returned
// launch has ended. Then the first `count` elements of the output are the result, and the rest are unspecified.
// Elements are integers or floats of 32 or 64 bits. Floats compare as numbers: -0 equals 0, and NaN equals nothing.

#include <weft/kernels/compact.hpp>
#include <weft/task_system.hpp>

#include <concepts>
#include <cstddef>
#include <source_location>
#include <span>
#include <type_traits>

namespace weft::workloads {

namespace detail {
Launch launch_selection(TaskSystem& tasks, const kernels::Selection& selection, std::size_t& count,
                        const LaunchOptions& options, std::source_location where);
}  // namespace detail

/// The elements that are not zero, in order. Throws `std::invalid_argument` unless `output` has room for all of
/// `input`, and begins where it does or lies apart from it.
template <kernels::Selectable T>
Launch compact(TaskSystem& tasks, std::span<const std::type_identity_t<T>> input, std::span<T> output,
               std::size_t& count, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current()) {
  return detail::launch_selection(tasks, kernels::Selection::non_zeros(input, output), count, options, where);
}

/// Every index i with input[i] == input[i + 1], ascending. Throws `std::invalid_argument` unless `indices` lies apart
/// from `input` and has room for one fewer than it holds, and Index can hold them all.
template <kernels::Selectable T, std::integral Index>
Launch repeats(TaskSystem& tasks, std::span<T> input, std::span<Index> indices, std::size_t& count,
               const LaunchOptions& options = {}, std::source_location where = std::source_location::current()) {
  return detail::launch_selection(tasks, kernels::Selection::repeats(input, indices), count, options, where);
}

}  // namespace weft::workloads

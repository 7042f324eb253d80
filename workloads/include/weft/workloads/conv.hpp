#pragma once

#include <weft/task_system.hpp>

#include <array>
#include <cstddef>
#include <source_location>
#include <span>

namespace weft::workloads {

/// Launches output[p] = Σ filter[t] · input[p + t − centre], over the filter's taps t, on the CPU, and returns at once.
/// The filter is not flipped, and the input is zero outside its sides. `sides` are the input's and the output's, the
/// slowest first; an image's first is 1. The filter's are odd and at most 15, and its weights finite.
///
/// The spans are first read after `options.after`, and must live until the result has ended, which declares them as its
/// reads and writes. Throws `std::invalid_argument` for a bad filter side, a span whose size is not that of its sides,
/// or an output that overlaps another span.
Launch convolve(TaskSystem& tasks, std::span<const float> input, std::span<float> output,
                std::array<std::size_t, 3> sides, std::span<const float> filter,
                std::array<std::size_t, 3> filter_sides, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());

}  // namespace weft::workloads

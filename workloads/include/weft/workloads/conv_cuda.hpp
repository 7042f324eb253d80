#pragma once

#include <weft/cuda/device.hpp>

#include <array>
#include <cstddef>
#include <source_location>
#include <span>

namespace weft::workloads {

/// `convolve` of <weft/workloads/conv.hpp> as a GPU launch, with `input` and `output` in the memory of `gpu`.
///
/// `filter` is host memory; device memory fails the launch with `std::invalid_argument`. It is read when the launch is
/// enqueued. So a CPU launch in `options.after` may write it, a GPU launch may not, and a recorded `Graph` keeps the
/// weights that it was recorded with.
Launch convolve(cuda::Device& gpu, std::span<const float> input, std::span<float> output,
                std::array<std::size_t, 3> sides, std::span<const float> filter,
                std::array<std::size_t, 3> filter_sides, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());

}  // namespace weft::workloads

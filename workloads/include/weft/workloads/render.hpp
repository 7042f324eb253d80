#pragma once

#include <weft/kernels/render.hpp>
#include <weft/task_system.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// Draws `circles` in list order on white. It overwrites `image`, which holds `extent.floats()` values: red, green and
/// blue for each pixel, bottom row first. Each is within 1e-4 of the serial renderer's.
///
/// Never blocks. The work starts after `options.after`, and both spans must live until the returned launch has ended.
/// Throws `std::invalid_argument` for a side outside 1 to 16384, an image of another size, or 2^31 circles or more.
Launch draw_circles(TaskSystem& tasks, std::span<const kernels::render::Circle> circles, kernels::render::Extent extent,
                    std::span<float> image, const LaunchOptions& options = {},
                    std::source_location where = std::source_location::current());

}  // namespace weft::workloads

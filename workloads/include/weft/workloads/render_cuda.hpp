#pragma once

#include <weft/cuda/device.hpp>
#include <weft/workloads/render.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// `draw_circles` of render.hpp, with both spans in the memory of `gpu`. The result is a GPU launch.
Launch draw_circles(cuda::Device& gpu, std::span<const kernels::render::Circle> circles, kernels::render::Extent extent,
                    std::span<float> image, const LaunchOptions& options = {},
                    std::source_location where = std::source_location::current());

}  // namespace weft::workloads

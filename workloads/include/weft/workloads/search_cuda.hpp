#pragma once

#include <weft/cuda/device.hpp>
#include <weft/workloads/search.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// `grid_search` with its batches on `gpu`, which must belong to `tasks`. The sink still runs on the CPU.
Launch grid_search(TaskSystem& tasks, cuda::Device& gpu, std::span<const GridAxis> axes,
                   std::span<const GridConstraint> constraints, PointSink sink, const LaunchOptions& options = {},
                   std::source_location where = std::source_location::current());

}  // namespace weft::workloads

#pragma once

#include <weft/task_system.hpp>

#include <cstdint>
#include <functional>
#include <source_location>
#include <span>
#include <vector>

namespace weft::workloads {

/// One variable's values: start + r·step, for r in [0, count).
struct GridAxis {
  double start = 0;
  double step = 0;
  std::uint64_t count = 0;
};

/// |coefficients · x − target| ≤ tolerance, in double, summed left to right, without fused multiply-add.
struct GridConstraint {
  std::vector<double> coefficients;  ///< One for each axis.
  double target = 0;
  double tolerance = 0;
};

/// Receives a point, a value for each axis, which lasts for the call. Calls come one at a time, on any thread.
using PointSink = std::function<void(std::span<const double>)>;

/// Passes `sink` every point of the grid that meets all the constraints, with the first axis slowest, by branch and
/// bound. If `sink` throws, the search stops and the launch fails.
///
/// It never blocks, and copies `axes` and `constraints`. The launch is one task that runs the search's batches as
/// nested launches, so it holds a thread until it ends. Once it has begun, only its timeout or cancelling a group
/// around it stops it.
///
/// Throws `std::invalid_argument` unless there are 1 to 16 axes, 1 to 64 constraints and at most 2^63 points, and all
/// numbers are finite. A tolerance may be infinite, but not negative. `sink` is not empty.
Launch grid_search(TaskSystem& tasks, std::span<const GridAxis> axes, std::span<const GridConstraint> constraints,
                   PointSink sink, const LaunchOptions& options = {},
                   std::source_location where = std::source_location::current());

}  // namespace weft::workloads

#pragma once

#include <weft/task_system.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// Schedules result = a·x + y after `options.after`, and never blocks. The product is rounded before the sum.
///
/// The spans may have any alignment, and must live until the launch has ended. `result` may be `x` or `y`, and must not
/// overlap them otherwise. Throws `std::invalid_argument` unless all three have one size.
Launch saxpy(TaskSystem& tasks, float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
             const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads

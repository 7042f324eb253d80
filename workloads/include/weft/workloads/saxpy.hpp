#pragma once

#include <weft/task_system.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// Schedules result = a·x + y after `options.after`, and never blocks. The product is rounded before the sum.
///
/// The spans may have any alignment, and must live until the launch has ended. Throws `std::invalid_argument`
/// unless all three have one size, and `result` is `x` or `y` itself or apart from them.
Launch saxpy(TaskSystem& tasks, float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
             const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads

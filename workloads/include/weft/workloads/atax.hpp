#pragma once

#include <weft/task_system.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// Launches y = Aᵀ(A·x) on the CPU, after `options.after`, and returns at once. The result ends when `y` is written.
///
/// `a` is row-major, with rows as long as `x`; `y` is as long too, and overlaps neither. Anything else is
/// `std::invalid_argument`. The spans must live until the result has ended. The call allocates its own scratch.
Launch atax(TaskSystem& tasks, std::span<const float> a, std::span<const float> x, std::span<float> y,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());
Launch atax(TaskSystem& tasks, std::span<const double> a, std::span<const double> x, std::span<double> y,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads

#pragma once

#include <weft/task_system.hpp>

#include <array>
#include <cstddef>
#include <source_location>
#include <span>

namespace weft::workloads {

/// Launches `steps` steps of the six-point stencil on the CPU, after `options.after`, and returns at once. In a step,
/// each interior cell becomes 0.8 times the sum of its six neighbours, and border cells keep their value. The result
/// ends when `output` is written.
///
/// Both grids have the three `sides`, the slowest first, and do not overlap; anything else is `std::invalid_argument`.
/// They must live until the result has ended. For several steps the call allocates a third grid.
Launch stencil(TaskSystem& tasks, std::span<const float> input, std::span<float> output,
               std::array<std::size_t, 3> sides, std::size_t steps = 1, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current());
Launch stencil(TaskSystem& tasks, std::span<const double> input, std::span<double> output,
               std::array<std::size_t, 3> sides, std::size_t steps = 1, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current());

}  // namespace weft::workloads

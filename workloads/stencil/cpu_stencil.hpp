#pragma once

#include "stencil/share.hpp"
#include "stencil/steps.hpp"

#include <weft/task_system.hpp>

#include <cstdint>
#include <source_location>

namespace weft::workloads::stencil_workload {

enum class CpuMethod : std::uint8_t { tuned, naive };

/// Throws InputError for any other name.
[[nodiscard]] CpuMethod cpu_method_named(const std::string& algorithm);

/// Gives the steps their spare grid, in host memory.
template <class T>
[[nodiscard]] Steps<T> with_spare(Steps<T> steps);

template <class T>
Launch launch_steps(TaskSystem& tasks, const Steps<T>& steps, CpuMethod method, const LaunchOptions& options = {},
                    std::source_location where = std::source_location::current());

/// `launch_share`, for grids in host memory.
template <class T>
Launch launch_share_on_cpu(Ranks& ranks, const Share& share, std::array<std::span<T>, 2> grids, std::size_t count,
                           CpuMethod method);

}  // namespace weft::workloads::stencil_workload

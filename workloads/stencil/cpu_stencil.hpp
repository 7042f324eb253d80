#pragma once

#include "stencil/steps.hpp"

#include <weft/task_system.hpp>

#include <cstdint>
#include <source_location>

namespace weft::workloads::stencil_workload {

enum class CpuMethod : std::uint8_t { tuned, naive };

inline constexpr std::size_t least_slab_cells = std::size_t{1} << 16;

/// The launch keeps `kept`.
template <class T>
Launch launch_slab(TaskSystem& tasks, const kernels::StencilSlab<T>& slab, CpuMethod method, std::shared_ptr<T> kept,
                   const LaunchOptions& options, std::source_location where);

template <class T>
Launch launch_steps(TaskSystem& tasks, const Steps<T>& steps, CpuMethod method, const LaunchOptions& options = {},
                    std::source_location where = std::source_location::current());

}  // namespace weft::workloads::stencil_workload

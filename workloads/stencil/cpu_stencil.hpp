#pragma once

#include "stencil/steps.hpp"

#include <weft/per_thread.hpp>
#include <weft/task_system.hpp>

#include <cstdint>
#include <source_location>

namespace weft::workloads::stencil_workload {

enum class CpuMethod : std::uint8_t { tuned, naive };

inline constexpr std::size_t least_slab_cells = std::size_t{1} << 16;

/// How many steps a pass over such a grid should take.
[[nodiscard]] std::size_t steps_per_pass(Sides sides, std::size_t cell_bytes, CpuMethod method);

template <class T>
[[nodiscard]] Steps<T> in_passes(Steps<T> steps, CpuMethod method) {
  steps.per_pass = steps_per_pass(steps.sides, sizeof(T), method);
  return steps;
}

/// What the launches of a call share, and keep.
template <class T>
struct CpuScratch {
  std::shared_ptr<T> spare;
  PerThread<std::vector<T>> rings;
};

template <class T>
Launch launch_slab(TaskSystem& tasks, const kernels::StencilPass<T>& slab, CpuMethod method,
                   std::shared_ptr<CpuScratch<T>> scratch, const LaunchOptions& options, std::source_location where);

template <class T>
Launch launch_steps(TaskSystem& tasks, const Steps<T>& steps, CpuMethod method, const LaunchOptions& options = {},
                    std::source_location where = std::source_location::current());

}  // namespace weft::workloads::stencil_workload

#pragma once

#include "stencil/bench/share.hpp"
#include "stencil/cpu_stencil.hpp"

#include <string>

namespace weft::workloads::stencil_workload {

/// Throws InputError for any other name.
[[nodiscard]] CpuMethod cpu_method_named(const std::string& algorithm);

/// Gives the steps their spare grid, in host memory. Throws InputError if there is no room.
template <class T>
[[nodiscard]] Steps<T> with_spare(Steps<T> steps);

/// `launch_share`, for grids in host memory.
template <class T>
Launch launch_share_on_cpu(Ranks& ranks, const Share& share, std::array<std::span<T>, 2>& grids, std::size_t count,
                           CpuMethod method);

}  // namespace weft::workloads::stencil_workload

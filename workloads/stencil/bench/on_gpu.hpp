#pragma once

#include "interface/arguments.hpp"
#include "stencil/cuda_stencil.hpp"

#include <string>

namespace weft::workloads::stencil_workload {

/// Throws InputError for an unknown algorithm or a bad `--block`.
[[nodiscard]] CudaMethod cuda_method_of(const std::string& algorithm, const Arguments& arguments);

}  // namespace weft::workloads::stencil_workload

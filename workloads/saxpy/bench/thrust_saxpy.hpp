#pragma once

#include "saxpy/operands.hpp"

#include <cuda_runtime_api.h>

namespace weft::workloads::axpy {

/// The reference as Thrust's users write it: one `transform` of device memory, which returns when it is done.
void thrust_saxpy(float a, const Operands& operands, cudaStream_t stream);

}  // namespace weft::workloads::axpy

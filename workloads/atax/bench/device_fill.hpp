#pragma once

#include "atax/bench/problem.hpp"

#include <cuda_runtime_api.h>

namespace weft::workloads::atax_workload {

/// Enqueues the filling of a problem's matrix and vector in device memory.
template <class T>
void enqueue_fill(const Problem& problem, T* a, T* x, cudaStream_t stream);

}  // namespace weft::workloads::atax_workload

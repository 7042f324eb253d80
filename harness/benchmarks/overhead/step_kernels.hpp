#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace weft::workloads::overhead {

void enqueue_empty_kernel(cudaStream_t stream);

/// Enqueues a kernel that moves `*turn` on by one if it is at `step`. So it counts the steps that run in order.
void enqueue_take_turn(std::uint32_t* turn, std::uint32_t step, cudaStream_t stream);

}  // namespace weft::workloads::overhead

#pragma once

#include "render/bench/drift.hpp"

#include <cuda_runtime_api.h>

#include <span>

namespace weft::workloads::render {

/// Enqueues `Drift::place` for each circle. The spans are device memory of one size, not empty.
void place_on_device(std::span<const Drift> drifts, std::span<kernels::render::Circle> circles, std::uint32_t frame,
                     cudaStream_t stream);

}  // namespace weft::workloads::render

#pragma once

#include <weft/cuda/error.hpp>

#include <span>

namespace weft::workloads::axpy {

/// Enqueues a copy of all of `from` to the start of `to`. Each may be on the host or on the device.
inline void enqueue_copy(std::span<const float> from, std::span<float> to, cudaStream_t stream) {
  if (from.empty()) return;
  cuda::check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream), "copying floats");
}

}  // namespace weft::workloads::axpy

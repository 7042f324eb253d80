#pragma once

#include "saxpy/operands.hpp"
#include "support/host_pipeline.hpp"

#include <weft/kernels/saxpy_cuda.hpp>

namespace weft::workloads::axpy {

/// For arrays of `size` floats.
[[nodiscard]] inline HostPipeline host_pipeline(cuda::Device& gpu, std::size_t size) {
  return {gpu, size * sizeof(float), 2, task_floats * sizeof(float)};
}

[[nodiscard]] inline HostPipeline::Job host_job(float a, const Operands& all) {
  const auto kernel = [a](const HostPipeline::Chunk& chunk, cudaStream_t stream) {
    kernels::saxpy(a, values_in<float>(chunk.first), values_in<float>(chunk.last), values_in<float>(chunk.last),
                   stream);
  };
  return {"saxpy", {std::as_bytes(all.x), std::as_bytes(all.y)}, std::as_writable_bytes(all.result), kernel};
}

}  // namespace weft::workloads::axpy

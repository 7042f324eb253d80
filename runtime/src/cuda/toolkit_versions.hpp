#pragma once

// The calls whose arguments differ between CUDA 12 and 13.

#include <cuda_runtime_api.h>

#include <vector>

namespace weft::detail {

/// The graph nodes that the next operation captured on `stream` would depend on.
inline cudaError_t get_capture_front(cudaStream_t stream, std::vector<cudaGraphNode_t>& front) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* nodes = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, nullptr, &count);
#else
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, &count);
#endif
  if (code != cudaSuccess) return code;
  if (status != cudaStreamCaptureStatusActive) return cudaErrorStreamCaptureInvalidated;
  front.assign(nodes, nodes + count);
  return cudaSuccess;
}

inline cudaError_t set_capture_front(cudaStream_t stream, std::vector<cudaGraphNode_t>& front) {
#if CUDART_VERSION >= 13000
  return cudaStreamUpdateCaptureDependencies(stream, front.data(), nullptr, front.size(),
                                             cudaStreamSetCaptureDependencies);
#else
  return cudaStreamUpdateCaptureDependencies(stream, front.data(), front.size(), cudaStreamSetCaptureDependencies);
#endif
}

}  // namespace weft::detail

#pragma once

// The calls whose arguments differ between CUDA 12 and 13.

#include <cuda_runtime_api.h>

#include <vector>

namespace weft::detail {

/// The graph nodes that the next operation captured on `stream` would depend on. CUDA refuses to leave out the data of
/// a programmatic edge. It is dropped here, since a launch waits for the whole of its predecessors.
inline cudaError_t get_capture_front(cudaStream_t stream, std::vector<cudaGraphNode_t>& front) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* nodes = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  const cudaGraphEdgeData* edges = nullptr;
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, &edges, &count);
#elif CUDART_VERSION >= 12030
  const cudaGraphEdgeData* edges = nullptr;
  const cudaError_t code = cudaStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &nodes, &edges, &count);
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

#if CUDART_VERSION >= 12030
inline cudaError_t add_graph_node(cudaGraphNode_t& node, cudaGraph_t graph, const std::vector<cudaGraphNode_t>& after,
                                  cudaGraphNodeParams& parameters, const cudaGraphEdgeData* edges = nullptr) {
#if CUDART_VERSION >= 13000
  return cudaGraphAddNode(&node, graph, after.data(), edges, after.size(), &parameters);
#else
  return cudaGraphAddNode_v2(&node, graph, after.data(), edges, after.size(), &parameters);
#endif
}

inline bool has_dependents(cudaGraphNode_t node) {
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  cudaGraphNodeGetDependentNodes(node, nullptr, nullptr, &count);
#else
  cudaGraphNodeGetDependentNodes_v2(node, nullptr, nullptr, &count);
#endif
  return count != 0;
}
#endif

}  // namespace weft::detail

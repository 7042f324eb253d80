#pragma once

#include "device/device_api.hpp"

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>
#include <vector>

namespace weft::detail {

/// The streams that one GPU's graphs are captured on. A graph keeps its own, and with it the values that a PerStream
/// has for that stream, which then serve a later graph.
class CaptureStreams {
 public:
  explicit CaptureStreams(int its_ordinal) noexcept : ordinal(its_ordinal) {}
  CaptureStreams(const CaptureStreams&) = delete;
  CaptureStreams& operator=(const CaptureStreams&) = delete;
  ~CaptureStreams();

  [[nodiscard]] cudaStream_t take(const std::string& context);
  void give_back(cudaStream_t stream) noexcept;

  const int ordinal;

 private:
  std::mutex mutex_;
  std::vector<cudaStream_t> unused_;  ///< It has room for all.
  std::size_t count_ = 0;
};

/// Owns whichever of its parts have been made.
struct CudaGraph : DeviceGraph {
  explicit CudaGraph(int its_ordinal) noexcept : ordinal(its_ordinal) {}
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;
  ~CudaGraph() override;

  void enqueue(void* stream) const override { cudaGraphLaunch(executable, static_cast<cudaStream_t>(stream)); }

  const int ordinal;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  std::shared_ptr<void> needed;  ///< The stream that it was captured on, or memory that it uses.
};

/// DeviceApi::capture.
[[nodiscard]] std::shared_ptr<const DeviceGraph> capture_cuda_graph(const std::shared_ptr<CaptureStreams>& streams,
                                                                    std::span<const DeviceApi::Captured> launches);

}  // namespace weft::detail

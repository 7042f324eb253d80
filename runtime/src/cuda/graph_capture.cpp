#include "cuda/graph_capture.hpp"

#include "cuda/cuda_api.hpp"
#include "cuda/cuda_scope.hpp"
#include "cuda/toolkit_versions.hpp"

#include <weft/cuda/error.hpp>

#include <algorithm>
#include <memory>
#include <numeric>

namespace weft::detail {
namespace {

/// The graph nodes that whatever follows a launch must wait for.
using Front = std::vector<cudaGraphNode_t>;

Front merged(const std::vector<Front>& fronts, const std::vector<std::size_t>& which) {
  Front front;
  for (const std::size_t index : which) front.insert(front.end(), fronts[index].begin(), fronts[index].end());
  std::ranges::sort(front);
  front.erase(std::unique(front.begin(), front.end()), front.end());
  return front;
}

/// All launches are captured on one stream. Setting its dependencies by hand before each keeps branches parallel.
void capture_each(std::span<const DeviceApi::Captured> launches, cudaStream_t stream) {
  std::vector<Front> fronts;
  for (const DeviceApi::Captured& launch : launches) {
    const std::string context = "recording " + launch.description;
    Front front = merged(fronts, launch.after);
    cuda::check(set_capture_front(stream, front), context);
    launch.enqueue(stream);
    cuda::check(take_launch_error(), context);
    cuda::check(get_capture_front(stream, front), context);
    fronts.push_back(std::move(front));
  }
  // A capture ends only once all its branches lead to the stream.
  std::vector<std::size_t> all(launches.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  auto front = merged(fronts, all);
  cuda::check(set_capture_front(stream, front), "recording " + launches.back().description);
}

}  // namespace

CaptureStreams::~CaptureStreams() {
  if (unused_.empty()) return;
  const CudaScope scope(ordinal);
  for (cudaStream_t stream : unused_) cudaStreamDestroy(stream);
}

cudaStream_t CaptureStreams::take(const std::string& context) {
  const std::scoped_lock lock(mutex_);
  cudaStream_t stream = nullptr;
  if (unused_.empty()) {
    unused_.reserve(++count_);
    cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), context);
  } else {
    stream = unused_.back();
    unused_.pop_back();
  }
  return stream;
}

void CaptureStreams::give_back(cudaStream_t stream) noexcept {
  const std::scoped_lock lock(mutex_);
  unused_.push_back(stream);
}

CudaGraph::~CudaGraph() {
  const CudaScope scope(ordinal);
  if (executable != nullptr) cudaGraphExecDestroy(executable);
  if (graph != nullptr) cudaGraphDestroy(graph);
  needed.reset();
}

std::shared_ptr<const DeviceGraph> capture_cuda_graph(const std::shared_ptr<CaptureStreams>& streams,
                                                      std::span<const DeviceApi::Captured> launches) {
  const std::string context = "recording " + launches.front().description;
  const CudaScope scope(streams->ordinal);
  static_cast<void>(take_launch_error());
  auto made = std::make_shared<CudaGraph>(streams->ordinal);
  cudaStream_t stream = streams->take(context);
  made->needed = {stream, [streams](cudaStream_t used) { streams->give_back(used); }};

  cuda::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), context);
  try {
    capture_each(launches, stream);
  } catch (...) {
    cudaStreamEndCapture(stream, &made->graph);
    cudaGetLastError();
    throw;
  }
  cuda::check(cudaStreamEndCapture(stream, &made->graph), context);
  cuda::check(cudaGraphInstantiateWithFlags(&made->executable, made->graph, 0), context);
  return made;
}

}  // namespace weft::detail

#include "cuda/graph_capture.hpp"

#include "cuda/toolkit_versions.hpp"

#include <weft/cuda/error.hpp>

#include <algorithm>
#include <memory>
#include <numeric>

namespace weft::detail {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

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
    cuda::check(cudaGetLastError(), context);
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

DeviceApi::Enqueue capture_cuda_graph(std::span<const DeviceApi::Captured> launches) {
  const std::string context = "recording " + launches.front().description;
  cudaGetLastError();
  cudaStream_t stream = nullptr;
  cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), context);
  const Owned<cudaStream_t> owned_stream(stream, &cudaStreamDestroy);

  cudaGraph_t graph = nullptr;
  cuda::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), context);
  try {
    capture_each(launches, stream);
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  cuda::check(cudaStreamEndCapture(stream, &graph), context);
  const Owned<cudaGraph_t> owned_graph(graph, &cudaGraphDestroy);

  cudaGraphExec_t executable = nullptr;
  cuda::check(cudaGraphInstantiateWithFlags(&executable, graph, 0), context);
  const std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>> shared(executable, &cudaGraphExecDestroy);
  // The launch reports an error, under its name.
  return [shared](DeviceApi::Stream on) { cudaGraphLaunch(shared.get(), static_cast<cudaStream_t>(on)); };
}

}  // namespace weft::detail

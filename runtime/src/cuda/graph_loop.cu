// A loop that stays on the device:
//
//   start --> while { the parts --> go_on }

#include "cuda/graph_loop.hpp"

#include "cuda/buffer_pool.hpp"
#include "cuda/cuda_scope.hpp"
#include "cuda/graph_capture.hpp"
#include "cuda/toolkit_versions.hpp"

#include <weft/cuda/error.hpp>

#include <array>

namespace weft::detail {
namespace {

__global__ void start(cudaGraphConditionalHandle condition, const int* keep_going, std::size_t* rounds,
                      std::size_t most) {
  *rounds = 0;
  cudaGraphSetConditional(condition, most != 0 && *keep_going != 0);
}

// It may start while the round's last kernel runs. The condition stays true until it is set.
__global__ void go_on(cudaGraphConditionalHandle condition, const int* keep_going, std::size_t* rounds,
                      std::size_t most) {
  const std::size_t done = ++*rounds;
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  if (done == most || *static_cast<const volatile int*>(keep_going) == 0) cudaGraphSetConditional(condition, 0);
}

using Nodes = std::vector<cudaGraphNode_t>;

void require(cudaError_t code) { cuda::check(code, "making a loop on the device"); }

cudaGraphNode_t add_kernel(cudaGraph_t graph, const Nodes& after, decltype(&start) kernel, std::span<void*> arguments,
                           const cudaGraphEdgeData* edges = nullptr) {
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeKernel;
  parameters.kernel.func = reinterpret_cast<void*>(kernel);
  parameters.kernel.gridDim = parameters.kernel.blockDim = {1, 1, 1};
  parameters.kernel.kernelParams = arguments.data();
  cudaGraphNode_t node = nullptr;
  require(add_graph_node(node, graph, after, parameters, edges));
  return node;
}

/// Returns the nodes of all the parts.
Nodes add_parts(cudaGraph_t body, const DeviceLoop& loop) {
  Nodes parts;
  for (const DeviceLoop::Part& part : loop.parts) {
    Nodes after;
    for (const std::size_t other : part.after) after.push_back(parts[other]);
    require(cudaGraphAddChildGraphNode(&parts.emplace_back(), body, after.data(), after.size(),
                                       static_cast<const CudaGraph*>(part.graph)->graph));
  }
  return parts;
}

/// The one kernel that `graph` ends with, if `go_on` has the code to wait for it.
cudaGraphNode_t last_kernel(cudaGraph_t graph) {
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, go_on));
  std::size_t count = 0;
  require(cudaGraphGetNodes(graph, nullptr, &count));
  if (attributes.ptxVersion < 90 || count == 0) return nullptr;
  Nodes nodes(count);
  require(cudaGraphGetNodes(graph, nodes.data(), &count));
  std::erase_if(nodes, &has_dependents);
  cudaGraphNodeType type{};
  require(cudaGraphNodeGetType(nodes.front(), &type));
  return nodes.size() == 1 && type == cudaGraphNodeTypeKernel ? nodes.front() : nullptr;
}

void build(CudaGraph& made, DeviceLoop loop) {
  // From the pool, since cudaFree would wait for the whole device.
  const auto counter =
      std::make_shared<PooledBlock>(BufferPool::of(made.ordinal)->allocate(Memory::device, sizeof(std::size_t)));
  made.needed = counter;
  void* rounds = counter->get();
  require(cudaGraphCreate(&made.graph, 0));
  cudaGraphConditionalHandle condition = 0;
  require(cudaGraphConditionalHandleCreate(&condition, made.graph, 0, 0));
  std::array<void*, 4> arguments{&condition, &loop.keep_going, &rounds, &loop.most_rounds};

  cudaGraphNodeParams repeat{};
  repeat.type = cudaGraphNodeTypeConditional;
  repeat.conditional.handle = condition;
  repeat.conditional.type = cudaGraphCondTypeWhile;
  repeat.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  require(add_graph_node(node, made.graph, {add_kernel(made.graph, {}, &start, arguments)}, repeat));
  cudaGraph_t body = repeat.conditional.phGraph_out[0];
  const Nodes parts = add_parts(body, loop);
  cudaGraph_t only_part = nullptr;
  if (parts.size() == 1) require(cudaGraphChildGraphNodeGetGraph(parts.front(), &only_part));
  // Starting early hides two thirds of what a further kernel adds to a round.
  if (cudaGraphNode_t last = only_part != nullptr ? last_kernel(only_part) : nullptr) {
    cudaGraphEdgeData early{};
    early.from_port = cudaGraphKernelNodePortLaunchCompletion;
    early.type = cudaGraphDependencyTypeProgrammatic;
    add_kernel(only_part, {last}, &go_on, arguments, &early);
  } else {
    add_kernel(body, parts, &go_on, arguments);
  }
  require(cudaGraphInstantiateWithFlags(&made.executable, made.graph, 0));
}

}  // namespace

// An old driver has no conditional nodes, and none takes a body that allocates memory or calls the host.
std::shared_ptr<const DeviceGraph> make_cuda_loop(int ordinal, const DeviceLoop& loop) {
  const CudaScope scope(ordinal);
  auto made = std::make_shared<CudaGraph>(ordinal);
  try {
    build(*made, loop);
  } catch (const cuda::Error&) {
    cudaGetLastError();
    return nullptr;
  }
  return made;
}

}  // namespace weft::detail

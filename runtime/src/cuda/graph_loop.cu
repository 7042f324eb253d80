// A loop that stays on the device:
//
//   start --> while { the parts --> go_on --> the parts --> go_on ... }
//
// A turn of the `while` costs as much as three small kernels, so a body of a few kernels stands in it several times.
// The `go_on` that ends the loop switches off the kernels of the copies behind it, and `start` switches them on again.

#include "cuda/graph_loop.hpp"

#include "cuda/buffer_pool.hpp"
#include "cuda/cuda_scope.hpp"
#include "cuda/graph_capture.hpp"
#include "cuda/toolkit_versions.hpp"
#include "platform/tuning.hpp"

#include <weft/cuda/error.hpp>

#include <algorithm>
#include <array>

namespace weft::detail {
namespace {

/// The kernels of all copies but the first, in the order of the copies, and then nulls. `start` and `go_on` have a
/// thread for each.
struct Switches {
  cudaGraphDeviceNode_t kernels[tuning::kernels_per_turn];
};

/// In the device's memory.
struct Progress {
  std::size_t rounds;
  Switches switches;
};

struct Control {
  cudaGraphConditionalHandle condition;
  const int* keep_going;
  std::size_t most_rounds;
  Progress* progress;
};

// A kernel that stayed on would run a round too many, in silence.
__device__ void flip(cudaGraphDeviceNode_t kernel, bool is_on) {
  if (kernel != nullptr && cudaGraphKernelNodeSetEnabled(kernel, is_on) != cudaSuccess) __trap();
}

__global__ void start(Control control, const __grid_constant__ Switches switches) {
  flip(control.progress->switches.kernels[threadIdx.x] = switches.kernels[threadIdx.x], true);
  if (threadIdx.x != 0) return;
  control.progress->rounds = 0;
  cudaGraphSetConditional(control.condition, control.most_rounds != 0 && *control.keep_going != 0);
}

// It may start while the round's last kernel runs. The condition stays true until it is set.
__global__ void go_on(Control control, unsigned first_behind) {
  const bool decides = threadIdx.x == 0;
  const std::size_t done = decides ? ++control.progress->rounds : 0;
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  const volatile int* keep_going = control.keep_going;
  if (!__syncthreads_or(decides && (done == control.most_rounds || *keep_going == 0))) return;
  if (decides) cudaGraphSetConditional(control.condition, 0);
  if (threadIdx.x >= first_behind) flip(control.progress->switches.kernels[threadIdx.x], false);
}

using Nodes = std::vector<cudaGraphNode_t>;

void require(cudaError_t code) { cuda::check(code, "making a loop on the device"); }

cudaGraph_t graph_of(const DeviceLoop::Part& part) { return static_cast<const CudaGraph*>(part.graph)->graph; }

cudaGraph_t child_of(cudaGraphNode_t node) {
  cudaGraph_t child = nullptr;
  require(cudaGraphChildGraphNodeGetGraph(node, &child));
  return child;
}

Nodes nodes_of(cudaGraph_t graph) {
  std::size_t count = 0;
  require(cudaGraphGetNodes(graph, nullptr, &count));
  Nodes nodes(count);
  if (count != 0) require(cudaGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

bool is_kernel(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  require(cudaGraphNodeGetType(node, &type));
  return type == cudaGraphNodeTypeKernel;
}

template <class Kernel>
cudaGraphNodeParams call_of(Kernel* kernel, std::span<void*> arguments) {
  cudaGraphNodeParams call{};
  call.type = cudaGraphNodeTypeKernel;
  call.kernel.func = reinterpret_cast<void*>(kernel);
  call.kernel.gridDim = {1, 1, 1};
  call.kernel.blockDim = {tuning::kernels_per_turn, 1, 1};
  call.kernel.kernelParams = arguments.data();
  return call;
}

cudaGraphNode_t add_node(cudaGraph_t graph, const Nodes& after, cudaGraphNodeParams& parameters,
                         const cudaGraphEdgeData* edges = nullptr) {
  cudaGraphNode_t node = nullptr;
  require(add_graph_node(node, graph, after, parameters, edges));
  return node;
}

cudaGraphDeviceNode_t make_switch(cudaGraphNode_t kernel) {
  cudaLaunchAttributeValue value{};
  value.deviceUpdatableKernelNode.deviceUpdatable = 1;
  require(cudaGraphKernelNodeSetAttribute(kernel, cudaLaunchAttributeDeviceUpdatableKernelNode, &value));
  require(cudaGraphKernelNodeGetAttribute(kernel, cudaLaunchAttributeDeviceUpdatableKernelNode, &value));
  if (value.deviceUpdatableKernelNode.devNode == nullptr) require(cudaErrorNotSupported);
  return value.deviceUpdatableKernelNode.devNode;
}

/// The one kernel that `graph` ends with, if `go_on` has the code to wait for it.
cudaGraphNode_t last_kernel(cudaGraph_t graph) {
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, go_on));
  Nodes nodes = nodes_of(graph);
  std::erase_if(nodes, &has_dependents);
  return attributes.ptxVersion >= 90 && nodes.size() == 1 && is_kernel(nodes.front()) ? nodes.front() : nullptr;
}

/// Adds the parts and their `go_on` behind `ends`, which becomes what they end with. Returns all that runs in them.
Nodes add_round(cudaGraph_t body, Nodes& ends, const DeviceLoop& loop, cudaGraphNodeParams decision) {
  Nodes parts;
  Nodes all;
  for (const DeviceLoop::Part& part : loop.parts) {
    Nodes after = part.after.empty() ? ends : Nodes();
    for (const std::size_t other : part.after) after.push_back(parts[other]);
    require(cudaGraphAddChildGraphNode(&parts.emplace_back(), body, after.data(), after.size(), graph_of(part)));
    std::ranges::copy(nodes_of(child_of(parts.back())), std::back_inserter(all));
  }
  // Starting early hides half of what a further kernel adds to a round.
  if (cudaGraphNode_t last = parts.size() == 1 ? last_kernel(child_of(parts.front())) : nullptr) {
    cudaGraphEdgeData early{};
    early.from_port = cudaGraphKernelNodePortLaunchCompletion;
    early.type = cudaGraphDependencyTypeProgrammatic;
    all.push_back(add_node(child_of(parts.front()), {last}, decision, &early));
    ends = parts;
  } else {
    ends = {all.emplace_back(add_node(body, parts.empty() ? ends : parts, decision))};
  }
  return all;
}

/// Only a kernel can be switched off.
std::size_t rounds_per_turn(const DeviceLoop& loop) {
  std::size_t kernels = 1;
  for (const DeviceLoop::Part& part : loop.parts) {
    const Nodes nodes = nodes_of(graph_of(part));
    if (!std::ranges::all_of(nodes, &is_kernel)) return 1;
    kernels += nodes.size();
  }
  return std::max<std::size_t>(std::min(tuning::kernels_per_turn / kernels, loop.most_rounds), 1);
}

struct UnrolledLoop : CudaGraph {
  using CudaGraph::CudaGraph;

  void enqueue(void* stream) const override {
    // CUDA asks for this before the launch of a graph that changes itself.
    cudaGraphUpload(executable, static_cast<cudaStream_t>(stream));
    CudaGraph::enqueue(stream);
  }
};

std::shared_ptr<CudaGraph> build(int ordinal, const DeviceLoop& loop, std::size_t copies) {
  const auto made = copies == 1 ? std::make_shared<CudaGraph>(ordinal) : std::make_shared<UnrolledLoop>(ordinal);
  // From the pool, since cudaFree would wait for the whole device.
  const auto block = std::make_shared<PooledBlock>(BufferPool::of(ordinal)->allocate(Memory::device, sizeof(Progress)));
  made->needed = block;
  require(cudaGraphCreate(&made->graph, 0));
  Control control{0, loop.keep_going, loop.most_rounds, static_cast<Progress*>(block->get())};
  require(cudaGraphConditionalHandleCreate(&control.condition, made->graph, 0, 0));
  Switches switches{};
  std::array<void*, 2> start_arguments{&control, &switches};
  cudaGraphNodeParams start_call = call_of(&start, start_arguments);
  cudaGraphNode_t start_node = add_node(made->graph, {}, start_call);

  cudaGraphNodeParams repeat{};
  repeat.type = cudaGraphNodeTypeConditional;
  repeat.conditional.handle = control.condition;
  repeat.conditional.type = cudaGraphCondTypeWhile;
  repeat.conditional.size = 1;
  add_node(made->graph, {start_node}, repeat);

  unsigned first_behind = 0;
  std::array<void*, 2> arguments{&control, &first_behind};
  Nodes ends;
  for (std::size_t copy = 0; copy < copies; ++copy) {
    const Nodes kernels = add_round(repeat.conditional.phGraph_out[0], ends, loop, call_of(&go_on, arguments));
    if (copy != 0) std::ranges::transform(kernels, &switches.kernels[(copy - 1) * kernels.size()], &make_switch);
    first_behind += static_cast<unsigned>(kernels.size());
  }
  require(cudaGraphNodeSetParams(start_node, &start_call));
  require(cudaGraphInstantiateWithFlags(&made->executable, made->graph, 0));
  return made;
}

}  // namespace

// An old driver has no conditional nodes, and none takes a body that allocates memory or calls the host. Nor does it
// give every kernel a switch.
std::shared_ptr<const DeviceGraph> make_cuda_loop(int ordinal, const DeviceLoop& loop) {
  const CudaScope scope(ordinal);
  try {
    if (const std::size_t copies = rounds_per_turn(loop); copies > 1) return build(ordinal, loop, copies);
  } catch (const cuda::Error&) {
    cudaGetLastError();
  }
  try {
    return build(ordinal, loop, 1);
  } catch (const cuda::Error&) {
    cudaGetLastError();
    return nullptr;
  }
}

}  // namespace weft::detail

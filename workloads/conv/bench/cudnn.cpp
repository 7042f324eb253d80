#include "conv/bench/cudnn.hpp"

#include "support/gpu_timing.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

namespace weft::workloads::conv {
namespace {

constexpr std::int64_t input_id = 1, filter_id = 2, output_id = 3;

bool keeps_full_precision(const cudnn::Descriptor& configuration) {
  const cudnn::Descriptor engine(cudnn::Kind::engine);
  static_cast<void>(configuration.read(cudnn::configuration_engine, {engine.get()}));
  return std::ranges::none_of(engine.read(cudnn::engine_notes, std::vector<int>(32)), [](int note) {
    return note == cudnn::uses_tensor_cores || note == cudnn::rounds_inputs || note == cudnn::rounds_sums;
  });
}

}  // namespace

CudnnConvolution::CudnnConvolution(const kernels::ConvOperands& operands, std::span<std::byte> workspace,
                                   cudaStream_t stream)
    : handle_(cudnn::create("cudnnCreate", "cudnnDestroy")) {
  if (operands.input.empty() || operands.input.size() > std::numeric_limits<int>::max()) {
    throw Unavailable("it takes from 1 to 2^31 - 1 elements");
  }
  cudnn::call("cudnnSetStream", handle_.get(), stream);
  pointers_ = make(cudnn::Kind::pointers)
                  .set(cudnn::address_ids, {input_id, filter_id, output_id})
                  .set(cudnn::addresses, {const_cast<float*>(operands.input.data()),
                                          const_cast<float*>(operands.filter.data()), operands.output.data()})
                  .set(cudnn::workspace, {workspace.data()})
                  .finish()
                  .get();
  double best_ms = std::numeric_limits<double>::infinity();
  for (void* plan : plans_for(describe_graph(operands), workspace.size())) {
    if (const double ms = trial_ms(plan, stream); ms < best_ms) {
      best_ms = ms;
      plan_ = plan;
    }
  }
  if (plan_ == nullptr) throw Unavailable("it has no engine for these sides");
}

void CudnnConvolution::enqueue() const {
  cudnn::call<std::runtime_error>("cudnnBackendExecute", handle_.get(), plan_, pointers_);
}

void* CudnnConvolution::describe_tensor(std::vector<std::int64_t> sides, std::int64_t id) {
  sides.insert(sides.begin(), {1, 1});  // One image or filter, of one channel.
  std::vector<std::int64_t> strides(sides.size(), 1);
  for (std::size_t axis = sides.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * sides[axis];
  return make(cudnn::Kind::tensor)
      .set(cudnn::element_type, {cudnn::float_data})
      .set(cudnn::dimensions, sides)
      .set(cudnn::strides, strides)
      .set(cudnn::tensor_id, {id})
      .set(cudnn::alignment, {16})
      .finish()
      .get();
}

void* CudnnConvolution::describe_graph(const kernels::ConvOperands& operands) {
  const bool is_image = operands.sides.depth == 1 && operands.filter_sides.depth == 1;
  const auto list_of = [&](const kernels::ConvSides& sides) {
    const std::array all{sides.depth, sides.height, sides.width};
    return std::vector<std::int64_t>(all.begin() + (is_image ? 1 : 0), all.end());
  };
  std::vector<std::int64_t> padding = list_of(operands.filter_sides);
  for (std::int64_t& side : padding) side /= 2;
  const std::vector<std::int64_t> ones(padding.size(), 1);
  void* const convolution = make(cudnn::Kind::convolution)
                                .set(cudnn::axis_count, {std::ssize(padding)})
                                .set(cudnn::sum_type, {cudnn::float_data})
                                .set(cudnn::convolution_mode, {cudnn::cross_correlation})
                                .set(cudnn::padding_before, padding)
                                .set(cudnn::padding_after, padding)
                                .set(cudnn::dilations, ones)
                                .set(cudnn::steps, ones)
                                .finish()
                                .get();
  void* const input = describe_tensor(list_of(operands.sides), input_id);
  void* const filter = describe_tensor(list_of(operands.filter_sides), filter_id);
  void* const output = describe_tensor(list_of(operands.sides), output_id);
  void* const forward = make(cudnn::Kind::forward)
                            .set(cudnn::forward_input, {input})
                            .set(cudnn::forward_filter, {filter})
                            .set(cudnn::forward_output, {output})
                            .set(cudnn::forward_convolution, {convolution})
                            .set(cudnn::forward_alpha, {1.0F})
                            .set(cudnn::forward_beta, {0.0F})
                            .finish()
                            .get();
  return make(cudnn::Kind::graph)
      .set(cudnn::graph_operations, {forward})
      .set(cudnn::graph_handle, {handle_.get()})
      .finish()
      .get();
}

std::vector<void*> CudnnConvolution::plans_for(void* graph, std::size_t workspace_bytes) {
  const cudnn::Descriptor& heuristic = make(cudnn::Kind::heuristic)
                                           .set(cudnn::heuristic_graph, {graph})
                                           .set(cudnn::heuristic_mode, {cudnn::heuristic_a})
                                           .finish();
  std::array<const cudnn::Descriptor*, 64> configurations{};
  std::vector<void*> room;
  for (auto& configuration : configurations) {
    configuration = &make(cudnn::Kind::configuration);
    room.push_back(configuration->get());
  }
  const std::size_t proposed = heuristic.read(cudnn::heuristic_results, room).size();

  std::vector<void*> plans;
  for (const cudnn::Descriptor* configuration : std::span(configurations).first(proposed)) {
    try {
      if (!keeps_full_precision(*configuration)) continue;
      const cudnn::Descriptor& plan = make(cudnn::Kind::plan)
                                          .set(cudnn::plan_handle, {handle_.get()})
                                          .set(cudnn::plan_configuration, {configuration->get()})
                                          .finish();
      if (std::cmp_less_equal(plan.read(cudnn::plan_workspace_bytes, {0}).at(0), workspace_bytes))
        plans.push_back(plan.get());
    } catch (const Unavailable&) {
      continue;  // A proposal need not be supported.
    }
  }
  return plans;
}

/// Infinite for a plan that will not run.
double CudnnConvolution::trial_ms(void* plan, cudaStream_t stream) const {
  const auto execute = cudnn::library().function<void*, void*, void*>("cudnnBackendExecute");
  const Timestamp start;
  const Timestamp stop;
  const auto run_ms = [&] {
    start.record(stream);
    const int status = execute(handle_.get(), plan, pointers_);
    stop.record(stream);
    cuda::check(cudaStreamSynchronize(stream), "trying one of cuDNN's engines");
    if (status == 0) return stop.ms_since(start);
    static_cast<void>(cudaGetLastError());  // It must not be blamed on the engine that is chosen.
    return std::numeric_limits<double>::infinity();
  };
  // The first run also loads the kernels, which hardly counts in one that is very long.
  const double first_ms = run_ms();
  return first_ms > 500 ? first_ms : run_ms();
}

}  // namespace weft::workloads::conv

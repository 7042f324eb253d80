#include "conv/bench/conv.hpp"
#include "conv/bench/cudnn.hpp"
#include "conv/bench/device_problem.hpp"
#include "support/device_fixture.hpp"

#include <weft/kernels/conv_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>

#include <algorithm>

namespace weft::workloads::conv {
namespace {

/// cuDNN may choose Winograd's method or an FFT, which round more than a plain sum does.
constexpr float cudnn_leeway = 100;

/// For cuDNN, whose FFTs want several times the input, and for the copy that stands for the memory's limit.
std::size_t workspace_bytes(std::size_t input_bytes) {
  return std::max(input_bytes, std::clamp<std::size_t>(16 * input_bytes, 1U << 26U, 1U << 31U));
}

Parts on_gpu(DeviceFixture& fixture, const Kind& kind) {
  const Problem problem = problem_of(kind, fixture.wanted);
  const Method method = method_named(fixture.wanted.algorithm);
  const std::span<const float> filter = *fixture.keep(problem.filter());
  const auto device_filter = fixture.device_array<float>(filter.size());
  const auto input = fixture.device_array<float>(problem.sides.count());
  const ConvOperands all{input, problem.sides, filter, problem.filter_sides,
                         fixture.device_output<float>(input.size())};
  const auto expected = fixture.device_array<float>(input.size());
  const auto workspace = fixture.device_array<std::byte>(workspace_bytes(input.size_bytes()));
  const auto finding = fixture.device_array<Finding>(1);
  auto* const timer = fixture.make<DeviceTimer>();
  auto* const cudnn = fixture.make<std::optional<CudnnConvolution>>();
  fixture.tasks.wait(fixture.gpu.upload<float>(filter, device_filter, {.name = "conv upload filter"}));
  run_on_device(fixture.context, {.name = "fill", .reads = {device_filter}, .writes = {input, expected}},
                [&](cudaStream_t stream) { enqueue_fill(problem, device_filter, input, expected, stream); });

  const auto check = [=, reference = fixture.last_reference()](Context& context) -> Fault {
    const float tolerance = problem.tolerance() * (*reference == "cuDNN" ? cudnn_leeway : 1);
    run_on_device(context, {.name = "conv check", .reads = {all.output, expected}, .writes = {finding}},
                  [&](cudaStream_t stream) { enqueue_check(all.output, expected, tolerance, finding.data(), stream); });
    const Finding wrong = fetched(context, finding).front();
    return wrong.index < input.size() ? describe_wrong_output(all.sides, wrong.index, wrong.found, wrong.expected)
                                      : Fault();
  };
  const auto prepare_cudnn = [=](cudaStream_t stream) {
    if (!*cudnn)
      cudnn->emplace(ConvOperands{input, all.sides, device_filter, all.filter_sides, all.output}, workspace, stream);
  };
  return {.run = timer->run([=](Context& context, const Launch& start) {
            return launch(*context.gpu, method, all, {.after = {start}});
          }),
          .check = check,
          .references = {timer->reference("naive kernel", std::bind_front(kernels::convolve_naive, all)),
                         timer->reference(
                             "cuDNN", [=](cudaStream_t) { (*cudnn)->enqueue(); }, prepare_cudnn)},
          .limits = {timer->copy_limit(std::as_bytes(input), workspace.data())},
          .work = work_of(problem)};
}

}  // namespace

void add_cuda_to(Registry& registry) {
  for (const Kind& kind : kinds) registry.test(kind.name).cuda.make = maker(on_gpu, kind);
  registry.command("conv").cuda = command_with(convolve_through_gpu);
}

}  // namespace weft::workloads::conv

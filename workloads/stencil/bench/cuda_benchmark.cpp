#include "stencil/bench/command.hpp"
#include "stencil/bench/host_grids.hpp"
#include "stencil/bench/on_gpu.hpp"
#include "support/device_fixture.hpp"

namespace weft::workloads::stencil_workload {
namespace {

template <class T>
Parts on_gpu(DeviceFixture& fixture) {
  const CudaMethod method = cuda_method_of(fixture.wanted.algorithm, fixture.wanted.arguments);
  const auto grids = HostGrids<T>::in(fixture);
  const Steps<T>& host = grids.steps;
  const auto input = fixture.device_array<T>(host.input.size());
  const auto steps =
      with_spare<T>({input, fixture.device_output<T>(input.size()), host.sides, host.count}, fixture.gpu);
  // Else a slab that ran too early could find the right values there, from the run before.
  fixture.add_device_output(std::as_writable_bytes(std::span(steps.spare.get(), steps.spare_cells())));
  auto* const timer = fixture.make<DeviceTimer>();
  fixture.tasks.wait(fixture.gpu.upload<T>(host.input, input, {.name = "stencil upload"}));

  const auto launches = [=](Context& context, const Launch& start) {
    return launch_steps(*context.gpu, steps, method, {.after = {start}});
  };
  const auto check = [=](Context& context) {
    context.tasks.wait(context.gpu->download<T>(steps.output, grids.steps.output, {.name = "stencil download"}));
    return grids.check(context.tasks);
  };
  const auto naive = [=](cudaStream_t stream) {
    for (std::size_t step = 0; step < steps.count; ++step)
      kernels::stencil(steps.whole(step), stream, kernels::StencilKernel::naive);
  };
  // It spoils the output, which each checked run writes anew.
  const auto copy = [=](cudaStream_t stream) {
    for (std::size_t step = 0; step < steps.count; ++step)
      enqueue_copy(std::as_bytes(steps.source(step)), steps.target(step).data(), stream);
  };
  return {.run = timer->run(launches),
          .check = check,
          .references = {timer->reference("naive kernel on one stream", naive)},
          .limits = {timer->reference("device copy", copy)},
          .work = grids.work()};
}

}  // namespace

MakeBenchmark cuda_maker() { return by_type({{"float", maker(on_gpu<float>)}, {"double", maker(on_gpu<double>)}}); }

}  // namespace weft::workloads::stencil_workload

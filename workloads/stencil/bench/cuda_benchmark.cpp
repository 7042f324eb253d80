#include "stencil/bench/command.hpp"
#include "stencil/bench/host_grids.hpp"
#include "stencil/bench/on_gpu.hpp"
#include "support/benchmark_parts.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"

namespace weft::workloads::stencil_workload {
namespace {

template <class T>
class CudaBenchmark final : public Benchmark {
 public:
  CudaBenchmark(const Case& wanted, Context& context)
      : method_(cuda_method_of(wanted.algorithm, wanted.arguments)),
        grids_(wanted, context.tasks),
        host_(grids_.steps()),
        input_(context.gpu->device_buffer<T>(host_.input.size())),
        output_(context.gpu->device_buffer<T>(host_.input.size())),
        steps_(with_spare<T>({input_.span(), output_.span(), host_.sides, host_.count}, *context.gpu)) {
    context.tasks.wait(context.gpu->upload<T>(host_.input, input_.span(), {.name = "stencil upload"}));
  }

  /// The spare grid too, where a slab that ran too early could find the right values from the run before.
  void poison(Context& context) override {
    poison_on_device(context, "stencil poison", output_.span(), std::span(steps_.spare.get(), steps_.spare_cells()));
  }

  Sample run(Context& context) override {
    return {timer_.launches_ms(
        context, [&](const Launch& start) { return launch_steps(*context.gpu, steps_, method_, {.after = {start}}); })};
  }

  std::optional<std::string> check(Context& context) override {
    context.tasks.wait(context.gpu->download<T>(output_.span(), host_.output, {.name = "stencil download"}));
    return grids_.check(context.tasks);
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {step_by_step("naive kernel on one stream", [](const kernels::StencilSlab<T>& all, cudaStream_t stream) {
      kernels::stencil(all, stream, kernels::StencilKernel::naive);
    })};
  }

  /// It spoils the output, which each checked run writes anew.
  std::vector<Reference> limits() override {
    return {step_by_step("device copy", [](const kernels::StencilSlab<T>& all, cudaStream_t stream) {
      const std::size_t bytes = all.planes * all.rows * all.columns * sizeof(T);
      cuda::check(cudaMemcpyAsync(all.output, all.input, bytes, cudaMemcpyDeviceToDevice, stream), "copying a grid");
    })};
  }

  [[nodiscard]] Work work() const override { return grids_.work(); }

 private:
  Reference step_by_step(const char* name, void (*enqueue)(const kernels::StencilSlab<T>&, cudaStream_t)) {
    return timer_.reference(name, [this, enqueue](cudaStream_t stream) {
      for (std::size_t step = 0; step < steps_.count; ++step) enqueue(steps_.whole(step), stream);
    });
  }

  CudaMethod method_;
  HostGrids<T> grids_;
  Steps<T> host_;
  cuda::DeviceBuffer<T> input_;
  cuda::DeviceBuffer<T> output_;
  Steps<T> steps_;
  DeviceTimer timer_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cuda_benchmark(const Case& wanted, Context& context) {
  return make_float_or_double<CudaBenchmark>(wanted, wanted, context);
}

}  // namespace weft::workloads::stencil_workload

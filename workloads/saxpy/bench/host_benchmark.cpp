#include "interface/errors.hpp"
#include "saxpy/bench/host_arrays.hpp"
#include "saxpy/bench/saxpy.hpp"
#include "saxpy/host_job.hpp"
#include "support/free_memory.hpp"
#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <weft/kernels/saxpy_cuda.hpp>

namespace weft::workloads::axpy {
namespace {

void plain_copy(std::span<const float> from, std::span<float> to, cudaMemcpyKind kind) {
  if (!from.empty()) cuda::check(cudaMemcpy(to.data(), from.data(), from.size_bytes(), kind), "cudaMemcpy");
}

class HostBenchmark final : public Benchmark {
 public:
  HostBenchmark(const Problem& problem, Context& context)
      : problem_(problem),
        arrays_(problem, context.tasks),
        pipeline_(host_pipeline(*context.gpu, problem.size)),
        kernel_times_(pipeline_.chunks()) {
    try {
      whole_x_ = context.gpu->device_buffer<float>(problem.size);
      whole_y_ = context.gpu->device_buffer<float>(problem.size);
    } catch (const cuda::Error& error) {
      if (error.code() != cudaErrorMemoryAllocation) throw;
      whole_x_ = {};
    }
  }

  void poison(Context& context) override { arrays_.poison(context.tasks); }

  Sample run(Context& context) override {
    const double ms = wall_ms(
        [&] { launch_and_sync(context.tasks, [&] { pipeline_.launch(context.tasks, *context.gpu, timed_job()); }); });
    double kernel_ms = 0;
    for (const auto& [start, stop] : kernel_times_) kernel_ms += stop.ms_since(start);
    return {ms, {{"kernel ms", kernel_ms}}};
  }

  std::optional<std::string> check(Context& context) override { return arrays_.check(context.tasks); }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{"plain pageable cudaMemcpy around one kernel", [this] { return copy_compute_copy(); }}};
  }

  [[nodiscard]] Work work() const override { return work_of(problem_); }

 private:
  [[nodiscard]] HostPipeline::Job timed_job() {
    HostPipeline::Job job = host_job(Problem::a, arrays_.operands());
    job.kernel = [this, kernel = job.kernel](const HostPipeline::Chunk& chunk, cudaStream_t stream) {
      kernel_times_[chunk.index].first.record(stream);
      kernel(chunk, stream);
      kernel_times_[chunk.index].second.record(stream);
    };
    return job;
  }

  /// On the default stream, which orders the kernel between the copies.
  [[nodiscard]] Sample copy_compute_copy() const {
    if (whole_y_.size() != problem_.size) throw Unavailable("the arrays do not fit on the device");
    const Operands host = arrays_.operands();
    const double ms = wall_ms([&] {
      plain_copy(host.x, whole_x_.span(), cudaMemcpyHostToDevice);
      plain_copy(host.y, whole_y_.span(), cudaMemcpyHostToDevice);
      kernels::saxpy(Problem::a, whole_x_.span(), whole_y_.span(), whole_y_.span(), nullptr);
      cuda::check(cudaGetLastError(), "launching saxpy");
      plain_copy(whole_y_.span(), host.result, cudaMemcpyDeviceToHost);
    });
    return {ms};
  }

  Problem problem_;
  HostArrays arrays_;
  HostPipeline pipeline_;
  std::vector<std::pair<Timestamp, Timestamp>> kernel_times_;  ///< For each chunk.
  // For the reference alone. Empty if the device is too small.
  cuda::DeviceBuffer<float> whole_x_;
  cuda::DeviceBuffer<float> whole_y_;
};

}  // namespace

std::unique_ptr<Benchmark> make_host_benchmark(const Case& wanted, Context& context) {
  Problem problem = problem_of(wanted);
  problem.passes = 1;  // `--passes` belongs to the test `saxpy`.
  require_memory(problem.size, 3 * sizeof(float));
  return std::make_unique<HostBenchmark>(problem, context);
}

}  // namespace weft::workloads::axpy

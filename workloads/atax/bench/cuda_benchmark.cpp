#include "atax/bench/benchmarks.hpp"
#include "atax/bench/cuda_atax.hpp"
#include "atax/bench/device_fill.hpp"
#include "support/benchmark_parts.hpp"
#include "support/cublas.hpp"
#include "support/free_memory.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"
#include "support/timing.hpp"

namespace weft::workloads::atax_workload {
namespace {

template <class T>
class CudaBenchmark final : public Benchmark {
 public:
  CudaBenchmark(const Problem& problem, Method method, Context& context)
      : problem_(problem),
        a_(context.gpu->device_buffer<T>(problem.rows * problem.columns)),
        x_(context.gpu->device_buffer<T>(problem.columns)),
        y_(context.gpu->device_buffer<T>(problem.columns)),
        dots_(context.gpu->device_buffer<T>(problem.rows)),
        atax_(*context.gpu, {a_.span(), x_.span(), y_.span()}, method),
        answer_(problem) {
    fill(context);
  }

  void poison(Context& context) override { poison_on_device(context, "atax poison", y_.span()); }

  Sample run(Context& context) override {
    cuda::Device& gpu = *context.gpu;
    sums_ = Sums::bounded;
    Sample sample;
    if (problem_.values == Values::dataset) {
      sample.details.emplace_back(init_detail, wall_ms([&] { fill(context); }));
      sample.details.emplace_back(wall_detail, wall_ms([&] { context.tasks.wait(atax_.launch(gpu)); }));
    }
    sample.ms = timer_.launches_ms(context, [&](const Launch& start) { return atax_.launch(gpu, {.after = {start}}); });
    return sample;
  }

  std::optional<std::string> check(Context& context) override {
    std::vector<T> y(y_.size());
    context.tasks.wait(context.gpu->download<T>(y_.span(), y, {.name = "atax download"}));
    return answer_.check(y, sums_);
  }

  /// cuBLAS leaves y alone when the matrix is empty.
  std::vector<Reference> references(Variant /*variant*/) override {
    if (a_.size() == 0) return {};
    return {{"two cuBLAS gemv", [this] { return run_cublas(); }}};
  }

  [[nodiscard]] Work work() const override { return work_of(problem_, sizeof(T)); }

 private:
  void fill(Context& context) {
    const auto enqueue = [this](cudaStream_t stream) { enqueue_fill(problem_, a_.data(), x_.data(), stream); };
    context.tasks.wait(context.gpu->launch(enqueue, {.name = "atax fill", .writes = {a_.span(), x_.span()}}));
  }

  Sample run_cublas() {
    if (!cublas_) static_cast<void>(timer_.stream_ms([this](cudaStream_t stream) { cublas_.emplace(stream); }));
    sums_ = Sums::running;
    return {timer_.stream_ms([this](cudaStream_t /*stream*/) {
      cublas_->multiply<T>(a_.span(), x_.span(), dots_.span());
      cublas_->multiply_transposed<T>(a_.span(), dots_.span(), y_.span());
    })};
  }

  Problem problem_;
  cuda::DeviceBuffer<T> a_;
  cuda::DeviceBuffer<T> x_;
  cuda::DeviceBuffer<T> y_;
  cuda::DeviceBuffer<T> dots_;  ///< cuBLAS's A·x.
  CudaAtax<T> atax_;
  Answer<T> answer_;
  DeviceTimer timer_;
  std::optional<Cublas> cublas_;  ///< On the timer's stream.
  Sums sums_ = Sums::bounded;     ///< Of the side that ran last.
};

}  // namespace

std::unique_ptr<Benchmark> make_cuda_benchmark(const Case& wanted, Context& context) {
  const Problem problem = problem_of(wanted);
  const Method method = method_named(wanted.algorithm);
  require_memory(problem.columns, 3 * sizeof(double));  // For the answer.
  return make_float_or_double<CudaBenchmark>(wanted, problem, method, context);
}

}  // namespace weft::workloads::atax_workload

#include "saxpy/bench/device_arrays.hpp"
#include "saxpy/bench/float_copy.hpp"
#include "saxpy/bench/saxpy.hpp"
#include "saxpy/bench/thrust_saxpy.hpp"
#include "saxpy/launches.hpp"
#include "support/cublas.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"

#include <weft/kernels/saxpy_cuda.hpp>

namespace weft::workloads::axpy {
namespace {

class DeviceBenchmark final : public Benchmark {
 public:
  DeviceBenchmark(const Problem& problem, unsigned block_threads, Context& context)
      : problem_(problem),
        block_threads_(block_threads),
        x_(context.gpu->device_buffer<float>(problem.size)),
        y_(context.gpu->device_buffer<float>(problem.size)),
        result_(context.gpu->device_buffer<float>(problem.size)),
        copy_(context.gpu->device_buffer<float>(problem.size)),
        finding_(context.gpu->device_buffer<Finding>(1)),
        finding_on_host_(context.gpu->pinned_buffer<Finding>(1)) {
    run_on_device(context, {.name = "saxpy fill", .writes = {x_.span(), y_.span()}},
                  [&](cudaStream_t stream) { enqueue_fill(problem, x_.span(), y_.span(), stream); });
  }

  void poison(Context& context) override { poison_on_device(context, "saxpy poison", result_.span()); }

  Sample run(Context& context) override {
    rounding_ = Rounding::twice;
    const Operands all{x_.span(), y_.span(), result_.span()};
    return {timer_.launches_ms(context, [&](Launch last) {
      for (std::size_t pass = 0; pass < problem_.passes; ++pass) {
        const Operands operands = all.for_pass(pass);
        const auto kernel = [operands, threads = block_threads_](cudaStream_t stream) {
          kernels::saxpy(Problem::a, operands.x, operands.y, operands.result, stream, threads);
        };
        last = context.gpu->launch(kernel, declaring(operands, {.name = "saxpy pass", .after = {last}}));
      }
      return last;
    })};
  }

  std::optional<std::string> check(Context& context) override {
    Finding& finding = *finding_on_host_.data();
    run_on_device(
        context,
        {.name = "saxpy check", .reads = {result_.span()}, .writes = {finding_.span(), finding_on_host_.span()}},
        [&](cudaStream_t stream) {
          enqueue_check(problem_, result_.span(), rounding_, finding_.data(), stream);
          cuda::check(cudaMemcpyAsync(&finding, finding_.data(), sizeof(Finding), cudaMemcpyDeviceToHost, stream),
                      "fetching the check's finding");
        });
    if (finding.index >= problem_.size) return std::nullopt;
    return describe_wrong_element(finding.index, finding.found, finding.expected);
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{"cuBLAS saxpy", [this] { return run_cublas(); }}, {"Thrust transform", [this] { return run_thrust(); }}};
  }

  /// Copying x and half of y moves as many bytes as a pass does.
  std::vector<Reference> limits() override {
    const auto copy = [this](cudaStream_t stream) {
      for (std::size_t pass = 0; pass < problem_.passes; ++pass) {
        enqueue_copy(x_.span(), copy_.span(), stream);
        enqueue_copy(y_.span().first(problem_.size / 2), copy_.span(), stream);
      }
    };
    return {timer_.reference("device copy", copy)};
  }

  [[nodiscard]] Work work() const override { return work_of(problem_); }

 private:
  /// cuBLAS works in place, so y is copied to the result first, outside the time. It then moves as many bytes as weft.
  Sample run_cublas() {
    static_cast<void>(timer_.stream_ms([this](cudaStream_t stream) {
      if (!cublas_) cublas_.emplace(stream);
      enqueue_copy(y_.span(), result_.span(), stream);
    }));
    rounding_ = Rounding::either;
    return {timer_.stream_ms([this](cudaStream_t /*stream*/) {
      for (std::size_t pass = 0; pass < problem_.passes; ++pass) cublas_->saxpy(Problem::a, x_.span(), result_.span());
    })};
  }

  Sample run_thrust() {
    rounding_ = Rounding::either;
    const Operands all{x_.span(), y_.span(), result_.span()};
    return {timer_.stream_ms([&](cudaStream_t stream) {
      for (std::size_t pass = 0; pass < problem_.passes; ++pass) thrust_saxpy(Problem::a, all.for_pass(pass), stream);
    })};
  }

  Problem problem_;
  unsigned block_threads_;
  cuda::DeviceBuffer<float> x_;
  cuda::DeviceBuffer<float> y_;
  cuda::DeviceBuffer<float> result_;
  cuda::DeviceBuffer<float> copy_;
  cuda::DeviceBuffer<Finding> finding_;
  cuda::PinnedBuffer<Finding> finding_on_host_;
  DeviceTimer timer_;
  std::optional<Cublas> cublas_;         ///< On the timer's stream.
  Rounding rounding_ = Rounding::twice;  ///< What the side that ran last may do.
};

}  // namespace

std::unique_ptr<Benchmark> make_device_benchmark(const Case& wanted, Context& context) {
  const Problem problem = problem_of(wanted);
  return std::make_unique<DeviceBenchmark>(problem, problem.block_threads, context);
}

}  // namespace weft::workloads::axpy

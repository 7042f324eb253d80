#include "conv/bench/conv.hpp"
#include "conv/bench/cudnn.hpp"
#include "conv/bench/device_problem.hpp"
#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"
#include "support/run_on_device.hpp"

#include <weft/kernels/conv_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace weft::workloads::conv {
namespace {

/// cuDNN may choose Winograd's method or an FFT, which round more than a plain sum does.
constexpr float cudnn_leeway = 100;

/// For cuDNN, whose FFTs want several times the input, and for the copy that stands for the memory's limit.
std::size_t workspace_bytes(std::size_t input_bytes) {
  return std::max(input_bytes, std::clamp<std::size_t>(16 * input_bytes, 1U << 26U, 1U << 31U));
}

class DeviceBenchmark final : public Benchmark {
 public:
  DeviceBenchmark(const Problem& problem, Method method, Context& context)
      : problem_(problem),
        method_(method),
        filter_(problem.filter()),
        filter_on_device_(context.gpu->device_buffer<float>(filter_.size())),
        input_(context.gpu->device_buffer<float>(problem.sides.count())),
        output_(context.gpu->device_buffer<float>(input_.size())),
        expected_(context.gpu->device_buffer<float>(input_.size())),
        workspace_(context.gpu->device_buffer<std::byte>(workspace_bytes(input_.span().size_bytes()))),
        finding_(context.gpu->device_buffer<Finding>(1)),
        finding_on_host_(context.gpu->pinned_buffer<Finding>(1)) {
    const auto fill = [this](cudaStream_t stream) {
      enqueue_fill(problem_, filter_on_device_.span(), input_.span(), expected_.span(), stream);
    };
    launch_and_sync(context.tasks, [&] {
      const Launch sent = context.gpu->upload<float>(
          filter_, filter_on_device_.span(),
          {.name = "conv upload filter", .reads = {filter_}, .writes = {filter_on_device_.span()}});
      context.gpu->launch(fill, {.name = "conv fill",
                                 .after = {sent},
                                 .reads = {filter_on_device_.span()},
                                 .writes = {input_.span(), expected_.span()}});
    });
  }

  void poison(Context& context) override { poison_on_device(context, "conv poison", output_.span()); }

  Sample run(Context& context) override {
    leeway_ = 1;
    return {timer_.launches_ms(context, [&](const Launch& start) {
      return launch(*context.gpu, method_, operands(filter_), {.after = {start}});
    })};
  }

  std::optional<std::string> check(Context& context) override {
    Finding& finding = *finding_on_host_.data();
    const auto compare = [&](cudaStream_t stream) {
      enqueue_check(output_.span(), expected_.span(), leeway_ * problem_.tolerance(), finding_.data(), stream);
      cuda::check(cudaMemcpyAsync(&finding, finding_.data(), sizeof(Finding), cudaMemcpyDeviceToHost, stream),
                  "fetching the check's finding");
    };
    context.tasks.wait(context.gpu->launch(compare, {.name = "conv check",
                                                     .reads = {output_.span(), expected_.span()},
                                                     .writes = {finding_.span(), finding_on_host_.span()}}));
    if (finding.index >= output_.size()) return std::nullopt;
    return describe_wrong_output(problem_.sides, finding.index, finding.found, finding.expected);
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{"naive kernel", [this] { return run_naive(); }}, {"cuDNN", [this] { return run_cudnn(); }}};
  }

  std::vector<Reference> limits() override {
    return {timer_.copy_limit(std::as_bytes(input_.span()), workspace_.data())};
  }

  [[nodiscard]] Work work() const override { return work_of(problem_); }

 private:
  [[nodiscard]] ConvOperands operands(std::span<const float> filter) const {
    return {input_.span(), problem_.sides, filter, problem_.filter_sides, output_.span()};
  }

  Sample run_naive() {
    leeway_ = 1;
    return {timer_.stream_ms([this](cudaStream_t stream) { kernels::convolve_naive(operands(filter_), stream); })};
  }

  Sample run_cudnn() {
    if (!cudnn_) {
      static_cast<void>(timer_.stream_ms([this](cudaStream_t stream) {
        cudnn_.emplace(operands(filter_on_device_.span()), workspace_.span(), stream);
      }));
    }
    leeway_ = cudnn_leeway;
    return {timer_.stream_ms([this](cudaStream_t /*stream*/) { cudnn_->enqueue(); })};
  }

  Problem problem_;
  Method method_;
  std::vector<float> filter_;
  cuda::DeviceBuffer<float> filter_on_device_;
  cuda::DeviceBuffer<float> input_;
  cuda::DeviceBuffer<float> output_;
  cuda::DeviceBuffer<float> expected_;
  cuda::DeviceBuffer<std::byte> workspace_;
  cuda::DeviceBuffer<Finding> finding_;
  cuda::PinnedBuffer<Finding> finding_on_host_;
  DeviceTimer timer_;
  std::optional<CudnnConvolution> cudnn_;  ///< On the timer's stream.
  float leeway_ = 1;                       ///< Of the side that ran last, in tolerances.
};

}  // namespace

std::unique_ptr<Benchmark> make_device_benchmark(const Kind& kind, const Case& wanted, Context& context) {
  return std::make_unique<DeviceBenchmark>(problem_of(kind, wanted), method_named(wanted.algorithm), context);
}

}  // namespace weft::workloads::conv

#pragma once

#include "scan/bench/benchmark.hpp"
#include "scan/bench/cuda_launches.hpp"
#include "scan/bench/device_problem.hpp"
#include "scan/bench/library_scan.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::scan {

/// The rows whose data stays on the device.
template <class T>
class CudaBenchmark final : public ScanBenchmark<T> {
 public:
  CudaBenchmark(const Setup& wanted, Context& context)
      : ScanBenchmark<T>(wanted),
        input_(context.gpu->device_buffer<T>(wanted.size)),
        output_(context.gpu->device_buffer<T>(wanted.size)),
        spare_(context.gpu->device_buffer<T>(wanted.spare_size())),
        scratch_(context.gpu->device_buffer<std::byte>(kernels::scan_scratch_bytes<T>(wanted.size))),
        parts_(context.gpu->device_buffer<CheckedPart<T>>(checked_parts)) {
    this->plan(input_.span(), output_.span(), spare_.span());
    run_on_device(context, {.name = "scan input", .writes = {input_.span(), scratch_.span()}},
                  [this](cudaStream_t stream) {
                    DeviceProblem<T>::fill(input_.span(), setup().recipe, stream);
                    kernels::prepare_scan_scratch(scratch_.span(), stream);
                  });
    if (stands_beside_cub()) cub_scratch_ = context.gpu->device_buffer<std::byte>(run_cub(nullptr));
  }

  void poison(Context& context) override { poison_on_device(context, "scan poison", output_.span(), spare_.span()); }

  std::vector<Reference> references(Variant /*variant*/) override {
    if (setup().rival == Rival::same_passes) {
      return {this->reference("plain passes, with a sync after each", [this] {
        return timer_.stream_ms([this](cudaStream_t stream) { run_passes_by_hand(stream); });
      })};
    }
    std::vector<Reference> found;
    const auto add = [&](const std::string& name, std::function<void(cudaStream_t)> enqueue) {
      found.push_back(
          this->reference(name, [this, enqueue = std::move(enqueue)] { return timer_.stream_ms(enqueue); }));
    };
    if (stands_beside_cub()) add(cub_name(), [this](cudaStream_t stream) { run_cub(stream); });
    add(thrust_name(),
        [this](cudaStream_t stream) { thrust_scan<T>(input_.span(), output_.span(), setup().kind, stream); });
    return found;
  }

  std::vector<Reference> limits() override { return {timer_.copy_limit(std::as_bytes(input_.span()), output_.data())}; }

 private:
  using ScanBenchmark<T>::passes;
  using ScanBenchmark<T>::setup;

  double launches_ms(Context& context) override {
    cuda::Device& gpu = *context.gpu;
    return timer_.launches_ms(context, [&](Launch last) {
      if (setup().method == Method::tuned) {
        const auto scan = [this](cudaStream_t stream) {
          kernels::scan(input_.span(), output_.span(), setup().kind, scratch_.span(), stream);
        };
        return gpu.launch(
            scan,
            {.name = "scan", .after = {last}, .reads = {input_.span()}, .writes = {output_.span(), scratch_.span()}});
      }
      for (const auto& pass : passes()) last = launch_pass(gpu, pass, setup().block_size, last);
      return last;
    });
  }

  Mismatch<T> find_mismatch(Context& context, Criterion criterion) override {
    const auto report = context.gpu->pinned_buffer<CheckedPart<T>>(checked_parts);
    const LaunchOptions options{
        .name = "scan check", .reads = {input_.span(), output_.span()}, .writes = {parts_.span(), report.span()}};
    run_on_device(context, options, [&](cudaStream_t stream) {
      DeviceProblem<T>::check(input_.span(), output_.span(), criterion, parts_.span(), stream);
      cudaMemcpyAsync(report.data(), parts_.data(), report.span().size_bytes(), cudaMemcpyDeviceToHost, stream);
    });
    for (const CheckedPart<T>& part : report.span()) {
      if (part.first_wrong.index != no_mismatch) return part.first_wrong;
    }
    return {};
  }

  [[nodiscard]] bool stands_beside_cub() const {
    return setup().rival == Rival::library && setup().size <= cub_most_elements;
  }

  std::size_t run_cub(cudaStream_t stream) const {
    return cub_scan<T>(input_.span(), output_.span(), setup().kind, cub_scratch_.span(), stream);
  }

  void run_passes_by_hand(cudaStream_t stream) const {
    for (const auto& pass : passes()) {
      kernels::run_scan_pass(pass, stream, setup().block_size);
      cuda::check(cudaStreamSynchronize(stream), "a scan pass by hand");
    }
  }

  cuda::DeviceBuffer<T> input_;
  cuda::DeviceBuffer<T> output_;
  cuda::DeviceBuffer<T> spare_;
  cuda::DeviceBuffer<std::byte> scratch_;
  cuda::DeviceBuffer<CheckedPart<T>> parts_;
  cuda::DeviceBuffer<std::byte> cub_scratch_;
  DeviceTimer timer_;
};

}  // namespace weft::workloads::scan

#pragma once

#include "compaction/bench/benchmark.hpp"
#include "compaction/bench/device_problem.hpp"
#include "compaction/bench/launches.hpp"
#include "compaction/bench/library_select.hpp"
#include "scan/bench/library_scan.hpp"
#include "scan/bench/options.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"

#include <weft/kernels/compact_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::compaction {

class CudaBenchmark final : public SelectBenchmark {
 public:
  CudaBenchmark(const Case& wanted, Rule rule, Context& context)
      : SelectBenchmark(wanted, rule),
        block_size_(scan::block_size_of(wanted.arguments)),
        input_(context.gpu->device_buffer<Element>(wanted.size)),
        output_(context.gpu->device_buffer<Element>(wanted.size)),
        selection_(selection_of(input_.span(), output_.span())),
        places_(context.gpu->device_buffer<std::uint64_t>(is_by_scan() ? selection_.candidates() : 0)),
        count_(context.gpu->device_buffer<std::size_t>(1)),
        scratch_(context.gpu->device_buffer<std::byte>(is_by_scan()
                                                           ? kernels::scan_scratch_bytes<std::uint64_t>(places_.size())
                                                           : kernels::select_scratch_bytes(selection_.input().size()))),
        parts_(context.gpu->device_buffer<CheckedPart>(checked_parts)) {
    run_on_device(context, {.name = name_of(selection_) + " input", .writes = {input_.span(), scratch_.span()}},
                  [this](cudaStream_t stream) {
                    fill_on_device(problem(), input_.data(), stream);
                    kernels::prepare_scan_scratch(scratch_.span(), stream);
                  });
    if (stands_beside_cub()) cub_scratch_ = context.gpu->device_buffer<std::byte>(run_cub(nullptr));
  }

  void poison(Context& context) override {
    thrust_count_.reset();
    poison_on_device(context, name_of(selection_) + " poison", output_.span(), count_.span());
  }

  Sample run(Context& context) override {
    thrust_count_.reset();
    return {timer_.launches_ms(context, [&](const Launch& start) { return launch(*context.gpu, start); })};
  }

  std::optional<std::string> check(Context& context) override {
    const auto report = context.gpu->pinned_buffer<CheckedPart>(checked_parts);
    const auto count = context.gpu->pinned_buffer<std::size_t>(1);
    const LaunchOptions options{.name = name_of(selection_) + " check",
                                .reads = {output_.span(), count_.span()},
                                .writes = {parts_.span(), report.span(), count.span()}};
    run_on_device(context, options, [&](cudaStream_t stream) {
      check_on_device(problem(), output_.data(), parts_.span(), stream);
      cudaMemcpyAsync(report.data(), parts_.data(), report.span().size_bytes(), cudaMemcpyDeviceToHost, stream);
      cudaMemcpyAsync(count.data(), count_.data(), count.span().size_bytes(), cudaMemcpyDeviceToHost, stream);
    });
    return verdict(thrust_count_.value_or(*count.data()), report.span());
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    std::vector<Reference> found;
    if (stands_beside_cub()) {
      found.push_back(timer_.reference(scan::cub_name(), [this](cudaStream_t stream) {
        thrust_count_.reset();
        run_cub(stream);
      }));
    }
    found.push_back(timer_.reference(scan::thrust_name(), [this](cudaStream_t stream) {
      thrust_count_ = thrust_select(problem(), input_.data(), output_.data(), stream);
    }));
    return found;
  }

  std::vector<Reference> limits() override {
    return {timer_.copy_limit(std::as_bytes(input_.span()).first(static_cast<std::size_t>(work().bytes / 2)),
                              output_.data())};
  }

 private:
  Launch launch(cuda::Device& gpu, const Launch& start) {
    if (is_by_scan()) {
      return launch_steps(gpu, selection_, places_.span(), count_.data(), scratch_.span(), block_size_, start);
    }
    return gpu.launch(
        [this](cudaStream_t stream) { kernels::select(selection_, count_.data(), scratch_.span(), stream); },
        {.name = name_of(selection_),
         .after = {start},
         .reads = {input_.span()},
         .writes = {output_.span(), count_.span(), scratch_.span()}});
  }

  [[nodiscard]] bool stands_beside_cub() const { return problem().size <= scan::cub_most_elements; }

  std::size_t run_cub(cudaStream_t stream) const {
    return cub_select(problem(), input_.data(), output_.data(), count_.data(), cub_scratch_.span(), stream);
  }

  unsigned block_size_;
  cuda::DeviceBuffer<Element> input_;
  cuda::DeviceBuffer<Element> output_;
  kernels::Selection selection_;
  cuda::DeviceBuffer<std::uint64_t> places_;
  cuda::DeviceBuffer<std::size_t> count_;
  cuda::DeviceBuffer<std::byte> scratch_;
  cuda::DeviceBuffer<CheckedPart> parts_;
  cuda::DeviceBuffer<std::byte> cub_scratch_;
  std::optional<std::size_t> thrust_count_;  ///< Set if Thrust ran last, which leaves its count on the host.
  DeviceTimer timer_;
};

}  // namespace weft::workloads::compaction

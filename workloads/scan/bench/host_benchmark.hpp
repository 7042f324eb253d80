#pragma once

#include "scan/bench/benchmark.hpp"
#include "support/free_memory.hpp"
#include "support/timing.hpp"

#include <weft/kernels/scan_cuda.hpp>
#include <weft/workloads/scan_cuda.hpp>

#include <cstring>

namespace weft::workloads::scan {

/// The rows of `scan_host`, which start and end in pageable memory.
template <class T>
class HostBenchmark final : public ScanBenchmark<T> {
 public:
  HostBenchmark(const Setup& wanted, Context& context) : ScanBenchmark<T>(wanted) {
    require_memory(wanted.size, 2 * sizeof(T));
    input_ = std::make_unique_for_overwrite<T[]>(wanted.size);
    output_ = std::make_unique_for_overwrite<T[]>(wanted.size);
    const auto fill = [this](Range range) {
      for (const std::size_t i : range) input_[i] = setup().recipe.template element<T>(i);
    };
    context.tasks.run(blocks(wanted.size, part_size), fill, {.name = "scan input", .writes = {input()}});
    try {
      scratch_ = context.gpu->device_buffer<std::byte>(kernels::scan_scratch_bytes<T>(wanted.size));
      kernels::prepare_scan_scratch(scratch_.span(), nullptr);
      whole_ = context.gpu->device_buffer<T>(wanted.size);
    } catch (const cuda::Error& error) {
      if (error.code() != cudaErrorMemoryAllocation) throw;
    }
  }

  void poison(Context& context) override {
    const auto fill = [this](Range part) { std::memset(&output_[part.first], poison_byte, part.size() * sizeof(T)); };
    context.tasks.run(blocks(setup().size, part_size), fill, {.name = "scan poison", .writes = {output()}});
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    if (whole_.size() != setup().size) return {};
    return {this->reference("plain pageable cudaMemcpy around one kernel",
                            [this] { return wall_ms([&] { copy_scan_copy(); }); })};
  }

 private:
  using ScanBenchmark<T>::setup;

  static constexpr std::size_t part_size = std::size_t{1} << 18;

  [[nodiscard]] std::span<const T> input() const { return {input_.get(), setup().size}; }
  [[nodiscard]] std::span<T> output() const { return {output_.get(), setup().size}; }

  double launches_ms(Context& context) override {
    return wall_ms([&] {
      context.tasks.wait(setup().kind == kernels::ScanKind::inclusive
                             ? inclusive_scan_host(context.tasks, *context.gpu, input(), output())
                             : exclusive_scan_host(context.tasks, *context.gpu, input(), output()));
    });
  }

  Mismatch<T> find_mismatch(Context& /*context*/, Criterion criterion) override {
    return first_mismatch<T>(input_.get(), output_.get(), 0, setup().size, {}, criterion);
  }

  /// On the default stream, which orders the kernel between the copies.
  void copy_scan_copy() const {
    if (input().empty()) return;
    cuda::check(cudaMemcpy(whole_.data(), input_.get(), input().size_bytes(), cudaMemcpyHostToDevice), "cudaMemcpy");
    kernels::scan(whole_.span(), whole_.span(), setup().kind, scratch_.span(), nullptr);
    cuda::check(cudaGetLastError(), "launching a scan");
    cuda::check(cudaMemcpy(output_.get(), whole_.data(), input().size_bytes(), cudaMemcpyDeviceToHost), "cudaMemcpy");
  }

  std::unique_ptr<T[]> input_;
  std::unique_ptr<T[]> output_;
  // For the reference alone, which is left out if the device is too small.
  cuda::DeviceBuffer<std::byte> scratch_;
  cuda::DeviceBuffer<T> whole_;
};

}  // namespace weft::workloads::scan

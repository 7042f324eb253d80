#include "interface/registry.hpp"
#include "scan/bench/library_scan.hpp"
#include "scan/bench/options.hpp"
#include "sort/bench/benchmark.hpp"
#include "sort/bench/command.hpp"
#include "sort/bench/cub_sort.hpp"
#include "sort/bench/device_problem.hpp"
#include "sort/cuda_sort.hpp"
#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"
#include "support/run_on_device.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::workloads::sorting {
namespace {

kernels::DeviceSortPlan plan_for(const kernels::SortJob& job, bool is_split, unsigned block_size,
                                 const cuda::Device& gpu, std::uint32_t* wide_key = nullptr) {
  return is_split ? kernels::plan_device_split_sort(job, block_size)
                  : kernels::plan_device_sort(job, gpu.ordinal(), wide_key);
}

class CudaBenchmark final : public Benchmark {
 public:
  CudaBenchmark(const Setup& setup, Context& context)
      : setup_(setup),
        memory_(context.gpu->device_buffer<std::uint32_t>(setup.words())),
        job_(setup.job_in(memory_.span())),
        wide_key_(pinned_wide_key(*context.gpu)),
        scratch_(device_scratch(*context.gpu, plan(context).scratch_bytes)),
        findings_(context.gpu->device_buffer<Findings>(1)) {
    const auto fill = [this](cudaStream_t stream) {
      fill_input(Setup::writable(job_.keys), Setup::writable(job_.values), setup_.recipe, stream);
    };
    context.tasks.wait(context.gpu->launch(fill, {.name = "sort input", .writes = {job_.keys, job_.values}}));
    if (has_cub_sort(job_)) cub_scratch_ = context.gpu->device_buffer<std::byte>(cub_sort(job_, {}, nullptr));
  }

  void poison(Context& context) override {
    poison_on_device(context, "sort poison", job_.sorted_keys, job_.sorted_values);
  }

  Sample run(Context& context) override {
    kernels::DeviceSortPlan steps = plan(context);
    const auto launches = [&](const Launch& start) {
      if (setup_.is_split) return launch_plan(*context.gpu, job_, std::move(steps), scratch_, {.after = {start}});
      return launch_checked_plan(context.tasks, *context.gpu, job_, std::move(steps), scratch_, wide_key_,
                                 {.after = {start}});
    };
    return {timer_.launches_ms(context, launches)};
  }

  std::optional<std::string> check(Context& context) override {
    const auto report = context.gpu->pinned_buffer<Findings>(1);
    const auto examine = [&](cudaStream_t stream) {
      examine_output(job_, findings_.data(), stream);
      cudaMemcpyAsync(report.data(), findings_.data(), sizeof(Findings), cudaMemcpyDeviceToHost, stream);
    };
    context.tasks.wait(context.gpu->launch(
        examine, {.name = "sort check", .reads = {memory_.span()}, .writes = {findings_.span(), report.span()}}));
    return fault_in(*report.data());
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    std::vector<Reference> found;
    if (has_cub_sort(job_)) found.push_back({scan::cub_name(), [this] { return run_cub(); }});
    if (has_thrust_sort(job_)) found.push_back({scan::thrust_name(), [this] { return run_thrust(); }});
    return found;
  }

  std::vector<Reference> limits() override {
    return {{.name = "device copy", .run = [this] { return copy_input(); }, .is_checked = false}};
  }

  [[nodiscard]] Work work() const override { return setup_.work(); }

 private:
  [[nodiscard]] kernels::DeviceSortPlan plan(const Context& context) const {
    return plan_for(job_, setup_.is_split, setup_.block_size, *context.gpu, wide_key_.get());
  }

  Sample timed(const std::function<void(cudaStream_t)>& enqueue) { return {.ms = timer_.stream_ms(enqueue)}; }

  /// The libraries sort the keys' ranks, and are not timed for the way there and back.
  Sample timed_on_ranks(std::span<std::uint32_t> input, const std::function<void(cudaStream_t)>& enqueue) {
    timed([&](cudaStream_t stream) { turn_into_ranks(input, job_.type, stream); });
    Sample sample = timed(enqueue);
    timed([&](cudaStream_t stream) {
      turn_into_keys(input, job_.type, stream);
      if (input.data() != job_.sorted_keys.data()) turn_into_keys(job_.sorted_keys, job_.type, stream);
    });
    return sample;
  }

  Sample run_cub() {
    return timed_on_ranks(Setup::writable(job_.keys),
                          [this](cudaStream_t stream) { cub_sort(job_, cub_scratch_.span(), stream); });
  }

  Sample run_thrust() {
    copy_input();
    return timed_on_ranks(job_.sorted_keys, [this](cudaStream_t stream) { thrust_sort(job_.sorted_keys, stream); });
  }

  Sample copy_input() {
    return timed([this](cudaStream_t stream) {
      for (const auto& [from, to] : {std::pair(job_.keys, job_.sorted_keys), {job_.values, job_.sorted_values}}) {
        if (!to.empty()) cudaMemcpyAsync(to.data(), from.data(), to.size_bytes(), cudaMemcpyDeviceToDevice, stream);
      }
    });
  }

  Setup setup_;
  cuda::DeviceBuffer<std::uint32_t> memory_;
  kernels::SortJob job_;
  WideKey wide_key_;
  Scratch scratch_;
  cuda::DeviceBuffer<Findings> findings_;
  cuda::DeviceBuffer<std::byte> cub_scratch_;
  DeviceTimer timer_;
};

/// Uploads, sorts and downloads.
void sort_on_gpu(Context& context, const kernels::SortJob& host, bool is_split) {
  cuda::Device& gpu = *context.gpu;
  const auto keys = gpu.device_buffer<std::uint32_t>(host.keys.size());
  const auto values = gpu.device_buffer<std::uint32_t>(host.values.size());
  const kernels::SortJob job{keys.span(), keys.span(), values.span(), values.span(), host.type};
  kernels::DeviceSortPlan plan = plan_for(job, is_split, scan::default_block_size, gpu);
  const Scratch scratch = device_scratch(gpu, plan.scratch_bytes);
  launch_and_sync(context.tasks, [&] {
    const Launch keys_there = gpu.upload(host.keys, keys.span(), {.name = "upload keys"});
    const Launch values_there = gpu.upload(host.values, values.span(), {.name = "upload values"});
    const Launch sorted = launch_plan(gpu, job, std::move(plan), scratch, {.after = {keys_there, values_there}});
    gpu.download(keys.span(), host.sorted_keys, {.name = "download keys", .after = {sorted}});
    gpu.download(values.span(), host.sorted_values, {.name = "download values", .after = {sorted}});
  });
}

auto maker(unsigned key_bits) {
  return [key_bits](const Case& input, Context& context) {
    return std::make_unique<CudaBenchmark>(Setup(input, key_bits), context);
  };
}

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("sort").cuda.make = maker(32);
  registry.test("sort_narrow").cuda.make = maker(narrow_bits);
  registry.command("sort").cuda = [](const Arguments& arguments, Context& context, std::ostream&) {
    sort_files(arguments, std::bind_front(sort_on_gpu, std::ref(context)));
    return true;
  };
}

}  // namespace weft::workloads::sorting

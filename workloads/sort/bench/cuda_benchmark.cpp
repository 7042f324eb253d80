#include "scan/bench/library_scan.hpp"
#include "scan/bench/options.hpp"
#include "sort/bench/benchmark.hpp"
#include "sort/bench/command.hpp"
#include "sort/bench/cub_sort.hpp"
#include "sort/bench/device_problem.hpp"
#include "sort/cuda_sort.hpp"
#include "support/device_fixture.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>

namespace weft::workloads::sorting {
namespace {

kernels::DeviceSortPlan plan_for(const kernels::SortJob& job, bool is_split, unsigned block_size,
                                 const cuda::Device& gpu, std::uint32_t* wide_key = nullptr) {
  return is_split ? kernels::plan_device_split_sort(job, block_size)
                  : kernels::plan_device_sort(job, gpu.ordinal(), wide_key);
}

Parts on_gpu(DeviceFixture& fixture, unsigned key_bits) {
  const Setup setup(fixture.wanted, key_bits);
  const auto memory = fixture.device_array<std::uint32_t>(setup.words());
  const kernels::SortJob job = setup.job_in(memory);
  for (const auto written : {job.sorted_keys, job.sorted_values})
    fixture.add_device_output(std::as_writable_bytes(written));
  const WideKey wide_key = pinned_wide_key(fixture.gpu);
  const auto plan = [=](const cuda::Device& gpu) {
    return plan_for(job, setup.is_split, setup.block_size, gpu, wide_key.get());
  };
  const Scratch scratch = device_scratch(fixture.gpu, plan(fixture.gpu).scratch_bytes);
  const auto findings = fixture.device_array<Findings>(1);
  auto* const timer = fixture.make<DeviceTimer>();
  run_on_device(fixture.context, {.name = "fill", .writes = {job.keys, job.values}}, [&](cudaStream_t stream) {
    fill_input(Setup::writable(job.keys), Setup::writable(job.values), setup.recipe, stream);
  });

  const auto run = [=](Context& context) {
    cuda::Device& gpu = *context.gpu;
    kernels::DeviceSortPlan steps = plan(gpu);
    return Sample{timer->launches_ms(context, [&](Context&, const Launch& start) {
      if (setup.is_split) return launch_plan(gpu, job, std::move(steps), scratch, {.after = {start}});
      return launch_checked_plan(context.tasks, gpu, job, std::move(steps), scratch, wide_key, {.after = {start}});
    })};
  };
  const auto check = [=](Context& context) {
    run_on_device(context, {.name = "sort check", .reads = {memory}, .writes = {findings}},
                  [&](cudaStream_t stream) { examine_output(job, findings.data(), stream); });
    return fault_in(fetched(context, findings).front());
  };

  const auto copy_input = [=](cudaStream_t stream) {
    enqueue_copy(std::as_bytes(job.keys), job.sorted_keys.data(), stream);
    enqueue_copy(std::as_bytes(job.values), job.sorted_values.data(), stream);
  };
  // The libraries sort the keys' ranks, and are not timed for the way there and back.
  const auto on_ranks = [=](bool is_in_place, const DeviceTimer::Enqueue& enqueue) {
    return [=, input = is_in_place ? job.sorted_keys : Setup::writable(job.keys)] {
      if (is_in_place) timer->stream_ms(copy_input);
      timer->stream_ms([&](cudaStream_t stream) { turn_into_ranks(input, job.type, stream); });
      const double ms = timer->stream_ms(enqueue);
      timer->stream_ms([&](cudaStream_t stream) {
        turn_into_keys(input, job.type, stream);
        if (!is_in_place) turn_into_keys(job.sorted_keys, job.type, stream);
      });
      return Sample{ms};
    };
  };
  Parts parts{
      .run = run, .check = check, .limits = {timer->reference("device copy", copy_input)}, .work = setup.work()};
  if (has_cub_sort(job)) {
    const auto room = fixture.device_array<std::byte>(cub_sort(job, {}, nullptr));
    parts.references.push_back({scan::cub_name(), on_ranks(false, std::bind_front(cub_sort, job, room))});
  }
  if (has_thrust_sort(job)) {
    parts.references.push_back({scan::thrust_name(), on_ranks(true, std::bind_front(thrust_sort, job.sorted_keys))});
  }
  return parts;
}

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

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("sort").cuda.make = maker(on_gpu, 32U);
  registry.test("sort_narrow").cuda.make = maker(on_gpu, narrow_bits);
  registry.command("sort").cuda = [](const Arguments& arguments, Context& context, std::ostream&) {
    sort_files(arguments, std::bind_front(sort_on_gpu, std::ref(context)));
    return true;
  };
}

}  // namespace weft::workloads::sorting

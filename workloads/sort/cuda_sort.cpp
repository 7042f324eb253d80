#include "sort/cuda_sort.hpp"
#include "support/declared.hpp"

#include <weft/workloads/sort_cuda.hpp>

#include <utility>

namespace weft::workloads {
namespace sorting {
namespace {

using Step = kernels::DeviceSortPlan::Step;

void add_steps(cuda::Device& gpu, std::span<Step> steps, const Scratch& scratch, Chain& chain,
               std::source_location where) {
  for (Step& step : steps) {
    auto enqueue = [run = std::move(step.enqueue), scratch](cudaStream_t stream) { run(scratch.get(), stream); };
    chain.add(gpu.launch(std::move(enqueue), chain.next(step.name), where));
  }
}

}  // namespace

Scratch device_scratch(cuda::Device& gpu, std::size_t bytes) {
  const auto buffer = std::make_shared<cuda::DeviceBuffer<std::byte>>(gpu.device_buffer<std::byte>(bytes));
  return {buffer, buffer->data()};
}

WideKey pinned_wide_key(cuda::Device& gpu) {
  const auto buffer = std::make_shared<cuda::PinnedBuffer<std::uint32_t>>(gpu.pinned_buffer<std::uint32_t>(1));
  *buffer->data() = 0;
  return {buffer, buffer->data()};
}

Launch launch_plan(cuda::Device& gpu, const kernels::SortJob& job, kernels::DeviceSortPlan plan, const Scratch& scratch,
                   const LaunchOptions& options, std::source_location where) {
  Chain chain(job, {scratch.get(), plan.scratch_bytes}, options);
  if (plan.steps.empty()) return gpu.launch([](cudaStream_t) {}, chain.next("sort"), where);
  add_steps(gpu, plan.steps, scratch, chain, where);
  return chain.last();
}

Launch launch_checked_plan(TaskSystem& tasks, cuda::Device& gpu, const kernels::SortJob& job,
                           kernels::DeviceSortPlan plan, const Scratch& scratch, const WideKey& wide_key,
                           const LaunchOptions& options, std::source_location where) {
  if (plan.steps.empty() || job.key_bits == 32) return launch_plan(gpu, job, std::move(plan), scratch, options, where);
  Chain chain(job, {scratch.get(), plan.scratch_bytes}, options);
  const std::span<Step> steps = plan.steps;
  const auto count = [run = std::move(steps[0].enqueue), scratch, wide_key](cudaStream_t stream) {
    run(scratch.get(), stream);
  };
  const Region word = std::span(wide_key.get(), 1);
  LaunchOptions first = chain.next(steps[0].name);
  first.writes.push_back(word);
  const Launch counted = gpu.launch(count, first, where);
  chain.add(counted);
  add_steps(gpu, steps.subspan(1), scratch, chain, where);

  // The check runs while the device sorts.
  const Launch checked = tasks.launch(
      1,
      [wide_key, key_bits = job.key_bits](std::size_t) {
        kernels::check_key_bits(std::exchange(*wide_key, 0), key_bits);
      },
      {.name = chain.name("sort check"), .after = {counted}, .priority = options.priority, .writes = {word}}, where);
  return gpu.launch([](cudaStream_t) {},
                    {.name = chain.name("sort end"), .after = {chain.last(), checked}, .priority = options.priority},
                    where);
}

}  // namespace sorting

namespace {

Launch launch_job(cuda::Device& gpu, const kernels::SortJob& job, const LaunchOptions& options,
                  std::source_location where) {
  kernels::DeviceSortPlan plan = kernels::plan_device_sort(job, gpu.ordinal());
  const sorting::Scratch scratch = sorting::device_scratch(gpu, plan.scratch_bytes);
  return as_one(
      gpu, options, {job.keys, job.values}, {job.sorted_keys, job.sorted_values}, where,
      [&](const LaunchOptions& own) { return sorting::launch_plan(gpu, job, std::move(plan), scratch, own, where); });
}

}  // namespace

template <SortKey Key>
Launch sort(cuda::Device& gpu, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted,
            const LaunchOptions& options, std::source_location where) {
  return launch_job(gpu, sorting::job_for(keys, sorted), options, where);
}

template <SortKey Key>
Launch sort_by_key(cuda::Device& gpu, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted_keys,
                   std::span<const std::uint32_t> values, std::span<std::uint32_t> sorted_values,
                   const LaunchOptions& options, std::source_location where) {
  sorting::require_values(keys.size(), values.size());
  return launch_job(gpu, sorting::job_for(keys, sorted_keys, values, sorted_values), options, where);
}

Launch sort_narrow(TaskSystem& tasks, cuda::Device& gpu, std::span<const std::uint32_t> keys,
                   std::span<std::uint32_t> sorted, unsigned key_bits, const LaunchOptions& options,
                   std::source_location where) {
  const kernels::SortJob job{.keys = keys, .sorted_keys = sorted, .key_bits = key_bits};
  const sorting::WideKey wide_key = sorting::pinned_wide_key(gpu);
  kernels::DeviceSortPlan plan = kernels::plan_device_sort(job, gpu.ordinal(), wide_key.get());
  const sorting::Scratch scratch = sorting::device_scratch(gpu, plan.scratch_bytes);
  return as_one(gpu, options, {keys}, {sorted}, where, [&](const LaunchOptions& own) {
    return sorting::launch_checked_plan(tasks, gpu, job, std::move(plan), scratch, wide_key, own, where);
  });
}

#define WEFT_SORTS(Key)                                                                                            \
  template Launch sort(cuda::Device&, std::span<const Key>, std::span<Key>, const LaunchOptions&,                  \
                       std::source_location);                                                                      \
  template Launch sort_by_key(cuda::Device&, std::span<const Key>, std::span<Key>, std::span<const std::uint32_t>, \
                              std::span<std::uint32_t>, const LaunchOptions&, std::source_location)
WEFT_SORTS(std::uint32_t);
WEFT_SORTS(std::int32_t);
WEFT_SORTS(float);
#undef WEFT_SORTS

}  // namespace weft::workloads

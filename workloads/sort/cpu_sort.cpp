#include "sort/cpu_sort.hpp"
#include "support/declared.hpp"

#include <weft/workloads/sort.hpp>

#include <stdexcept>

namespace weft::workloads {
namespace sorting {

void require_values(std::size_t keys, std::size_t values) {
  if (values == 0 && keys != 0) throw std::invalid_argument("a sort by key has keys but no values");
}

Launch launch_plan(TaskSystem& tasks, const kernels::SortJob& job, kernels::SortPlan plan, const Scratch& scratch,
                   const LaunchOptions& options, std::source_location where) {
  // The scratch is not declared: an unrelated call may get its address next, and would seem to lack an edge.
  Chain chain(job, {}, options);
  if (plan.steps.empty()) return tasks.launch(0, [](std::size_t) {}, chain.next("sort"), where);
  for (kernels::SortPlan::Step& step : plan.steps) {
    auto run_part = [run = std::move(step.run), scratch](std::size_t part) { run(scratch.get(), part); };
    chain.add(tasks.launch(step.parts, std::move(run_part), chain.next(step.name), where));
  }
  return chain.last();
}

}  // namespace sorting

namespace {

Launch launch_job(TaskSystem& tasks, const kernels::SortJob& job, const LaunchOptions& options,
                  std::source_location where) {
  kernels::SortPlan plan = kernels::plan_sort(job, tasks.variant() == Variant::serial ? 1 : tasks.threads());
  const sorting::Scratch scratch = host_scratch(plan.scratch_bytes);
  return as_one(
      tasks, options, {job.keys, job.values}, {job.sorted_keys, job.sorted_values}, where,
      [&](const LaunchOptions& own) { return sorting::launch_plan(tasks, job, std::move(plan), scratch, own, where); });
}

}  // namespace

template <SortKey Key>
Launch sort(TaskSystem& tasks, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted,
            const LaunchOptions& options, std::source_location where) {
  return launch_job(tasks, sorting::job_for(keys, sorted), options, where);
}

template <SortKey Key>
Launch sort_by_key(TaskSystem& tasks, std::span<const std::type_identity_t<Key>> keys, std::span<Key> sorted_keys,
                   std::span<const std::uint32_t> values, std::span<std::uint32_t> sorted_values,
                   const LaunchOptions& options, std::source_location where) {
  sorting::require_values(keys.size(), values.size());
  return launch_job(tasks, sorting::job_for(keys, sorted_keys, values, sorted_values), options, where);
}

Launch sort_narrow(TaskSystem& tasks, std::span<const std::uint32_t> keys, std::span<std::uint32_t> sorted,
                   unsigned key_bits, const LaunchOptions& options, std::source_location where) {
  return launch_job(tasks, {.keys = keys, .sorted_keys = sorted, .key_bits = key_bits}, options, where);
}

#define WEFT_SORTS(Key)                                                                                                \
  template Launch sort(TaskSystem&, std::span<const Key>, std::span<Key>, const LaunchOptions&, std::source_location); \
  template Launch sort_by_key(TaskSystem&, std::span<const Key>, std::span<Key>, std::span<const std::uint32_t>,       \
                              std::span<std::uint32_t>, const LaunchOptions&, std::source_location)
WEFT_SORTS(std::uint32_t);
WEFT_SORTS(std::int32_t);
WEFT_SORTS(float);
#undef WEFT_SORTS

}  // namespace weft::workloads

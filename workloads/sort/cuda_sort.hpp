#pragma once

#include "sort/chain.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/sort_cuda.hpp>

#include <source_location>

namespace weft::workloads::sorting {

[[nodiscard]] Scratch device_scratch(cuda::Device& gpu, std::size_t bytes);

/// A launch for each step of the job's plan. Returns the last.
Launch launch_plan(cuda::Device& gpu, const kernels::SortJob& job, kernels::DeviceSortPlan plan, const Scratch& scratch,
                   const LaunchOptions& options, std::source_location where = std::source_location::current());

/// The word through which the device tells the host of a key that is wider than promised. It is zero between sorts.
using WideKey = std::shared_ptr<std::uint32_t>;

[[nodiscard]] WideKey pinned_wide_key(cuda::Device& gpu);

/// The same for a plan that was given `wide_key`, with a CPU launch that checks it.
Launch launch_checked_plan(TaskSystem& tasks, cuda::Device& gpu, const kernels::SortJob& job,
                           kernels::DeviceSortPlan plan, const Scratch& scratch, const WideKey& wide_key,
                           const LaunchOptions& options, std::source_location where = std::source_location::current());

}  // namespace weft::workloads::sorting

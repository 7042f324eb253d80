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

/// The same for a plan of `plan_device_sort`, with a CPU launch that checks `key_bits` through the pinned word `seen`.
Launch launch_checked_plan(TaskSystem& tasks, cuda::Device& gpu, const kernels::SortJob& job,
                           kernels::DeviceSortPlan plan, const Scratch& scratch,
                           const std::shared_ptr<cuda::PinnedBuffer<std::uint32_t>>& seen, const LaunchOptions& options,
                           std::source_location where = std::source_location::current());

}  // namespace weft::workloads::sorting

#pragma once

#include "sort/chain.hpp"
#include "support/host_scratch.hpp"

#include <weft/task_system.hpp>

#include <source_location>

namespace weft::workloads::sorting {

/// A launch for each step of the job's plan. Returns the last.
Launch launch_plan(TaskSystem& tasks, const kernels::SortJob& job, kernels::SortPlan plan, const Scratch& scratch,
                   const LaunchOptions& options, std::source_location where = std::source_location::current());

}  // namespace weft::workloads::sorting

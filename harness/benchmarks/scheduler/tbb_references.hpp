#pragma once

#include "benchmarks/scheduler/program.hpp"

#include <functional>
#include <span>

namespace weft::workloads::scheduler {

// Each runs the steps on the caller's oneTBB arena.

/// A `parallel_for` for each step in turn.
void run_parallel_for(std::span<const Step> steps);
/// The same with an `affinity_partitioner`, which keeps what it learns from run to run.
[[nodiscard]] std::function<void(std::span<const Step>)> affinity_runner();
/// Builds and runs a flow graph with a node for each step, and a `parallel_for` in each node.
void run_flow_graph(std::span<const Step> steps);

}  // namespace weft::workloads::scheduler

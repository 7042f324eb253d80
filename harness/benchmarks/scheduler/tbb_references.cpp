#include "benchmarks/scheduler/tbb_references.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>

#include <deque>

namespace weft::workloads::scheduler {

void run_parallel_for(std::span<const Step> steps) {
  for (const Step& step : steps) tbb::parallel_for(std::size_t{0}, step.tasks, step.body);
}

std::function<void(std::span<const Step>)> affinity_runner() {
  return [partitioner = std::make_shared<tbb::affinity_partitioner>()](std::span<const Step> steps) {
    for (const Step& step : steps) tbb::parallel_for(std::size_t{0}, step.tasks, step.body, *partitioner);
  };
}

void run_flow_graph(std::span<const Step> steps) {
  using tbb::flow::continue_msg;
  tbb::flow::graph graph;
  std::deque<tbb::flow::continue_node<continue_msg>> nodes;
  for (const Step& step : steps) {
    auto& node = nodes.emplace_back(graph, [&step](const continue_msg&) { run_parallel_for({&step, 1}); });
    for (const std::size_t predecessor : step.after) tbb::flow::make_edge(nodes[predecessor], node);
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].after.empty()) nodes[i].try_put({});
  }
  graph.wait_for_all();
}

}  // namespace weft::workloads::scheduler

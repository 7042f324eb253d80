#include "benchmarks/overhead/peers.hpp"

#include <taskflow/taskflow.hpp>
// After taskflow.hpp, which declares what it defines.
#include <taskflow/algorithm/for_each.hpp>

#include <memory>

namespace weft::workloads::overhead {
namespace {

/// A loop's two launches, built once and run many times.
struct LoopFlows {
  explicit LoopFlows(const BulkLoop& loop) {
    for (std::size_t turn = 0; turn < flows.size(); ++turn) {
      flows[turn].for_each_index(std::size_t{0}, BulkLoop::tasks, std::size_t{1}, loop.bodies[turn]);
    }
  }

  std::array<tf::Taskflow, 2> flows;
};

void run_from_outside(tf::Executor& executor, const BulkLoop& loop, const Stopwatch& time) {
  LoopFlows built(loop);
  time([&] { loop.for_each_launch([&](std::size_t turn) { executor.run(built.flows[turn]).wait(); }); });
}

/// The launching thread is one of the workers, so it takes part and need not sleep for each launch.
void run_from_worker(tf::Executor& executor, const BulkLoop& loop, const Stopwatch& time) {
  LoopFlows built(loop);
  tf::Taskflow caller;
  caller.emplace(
      [&] { time([&] { loop.for_each_launch([&](std::size_t turn) { executor.corun(built.flows[turn]); }); }); });
  executor.run(caller).get();
}

void run_static_graph(tf::Executor& executor, const Topology& graph, const TaskBody& body, const Stopwatch& time) {
  tf::Taskflow flow;
  std::vector<tf::Task> ring(graph.window);
  time([&] {
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      tf::Task task = flow.emplace([&body, i] { body(i); });
      for (const std::size_t distance : graph.nodes[i].back()) task.succeed(ring[graph.slot(i - distance)]);
      ring[graph.slot(i)] = task;
    }
    executor.run(flow).wait();
  });
}

void run_dependent_async(tf::Executor& executor, const Topology& graph, const TaskBody& body, const Stopwatch& time) {
  std::vector<tf::AsyncTask> ring(graph.window);
  time([&] {
    std::array<tf::AsyncTask, 4> after;
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      // Swapping the handles out and back spares their reference counts.
      const auto back = graph.nodes[i].back();
      const auto swap_predecessors = [&] {
        for (std::size_t edge = 0; edge < back.size(); ++edge) std::swap(after[edge], ring[graph.slot(i - back[edge])]);
      };
      swap_predecessors();
      auto task = executor.silent_dependent_async([&body, i] { body(i); }, after.data(), after.data() + back.size());
      swap_predecessors();
      ring[graph.slot(i)] = std::move(task);
    }
    executor.wait_for_all();
  });
}

}  // namespace

void add_taskflow(Peers& peers, std::size_t threads) {
  const auto executor = std::make_shared<tf::Executor>(threads);
  const auto on_executor = [&executor](auto run) {
    return [executor, run](const auto&... arguments) { run(*executor, arguments...); };
  };
  const std::string name = "Taskflow " + std::to_string(TF_MAJOR_VERSION) + "." + std::to_string(TF_MINOR_VERSION);
  peers.bulk.push_back({name, on_executor(run_from_outside)});
  peers.bulk.push_back({name + " corun", on_executor(run_from_worker)});
  peers.graph.push_back({name + " static", on_executor(run_static_graph)});
  peers.graph.push_back({name + " dependent-async", on_executor(run_dependent_async)});
}

}  // namespace weft::workloads::overhead

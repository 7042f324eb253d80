#pragma once

#include "benchmarks/patterns/peers.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/task_system.hpp>

#include <functional>

// weft's side of each problem.
namespace weft::workloads::patterns {

struct WeftFork {
  TaskSystem* tasks;

  void join(const auto&... parts) const { tasks->join(parts...); }
  void each(std::size_t count, const auto& body) const { tasks->run(count, body); }
};

std::tuple<std::uint64_t, std::uint64_t> results_of(WeftFork fork, const auto& left, const auto& right) {
  return fork.tasks->join(left, right);
}

void on_weft(TaskSystem& tasks, Recursion auto& problem, const Stopwatch& time) {
  time([&] { problem.solve(WeftFork{&tasks}); });
}

inline void on_weft(TaskSystem& tasks, MapLoop& loop, const Stopwatch& time) {
  const auto map = [&](std::size_t row) {
    const std::uint32_t* x = loop.row(row).x;
    std::uint32_t* y = loop.row(row).y;
    tasks.run(loop.size, [&](std::size_t i) { y[i] += 3 * x[i]; });
  };
  time([&] { loop.repeat([&] { loop.rows == 1 ? map(0) : tasks.run(loop.rows, map); }); });
}

inline void on_weft(TaskSystem& tasks, SumLoop& loop, const Stopwatch& time) {
  const auto part = [&](Range range) { return loop.sum(range); };
  const auto sum = [&] { loop.output[0] += tasks.reduce(blocks(loop.size), std::uint64_t{0}, part, std::plus()); };
  time([&] { loop.repeat(sum); });
}

inline void on_weft(TaskSystem& tasks, Steps& steps, const Stopwatch& time) {
  const auto launch_all = [&] {
    steps.build<Launch>([&](std::size_t node, std::span<Launch> predecessors) {
      return tasks.launch(1, [&steps, node](std::size_t) { steps.compute(node); }, {.after = predecessors});
    });
  };
  if (steps.timed == Timed::building) return time([&] { launch_and_sync(tasks, launch_all); });
  Graph graph;
  steps.time_graph(time, [&] { graph = tasks.record(launch_all); }, [&] { tasks.wait(tasks.replay(graph)); });
}

inline void on_weft(TaskSystem& tasks, Cholesky& graph, const Stopwatch& time) {
  const auto tile = [&](std::uint32_t index) { return Region::of(graph.output[index]); };
  const auto build = [&] {
    LaunchOptions options;  // Kept from launch to launch, as the guide advises for a hot loop.
    for (std::size_t node = 0; node < graph.nodes(); ++node) {
      options.reads.clear();
      for (const std::uint32_t read : graph.tasks[node].reads()) options.reads.push_back(tile(read));
      options.writes = {tile(graph.tasks[node].written)};
      tasks.launch(1, [&graph, node](std::size_t) { graph.compute(node); }, options);
    }
  };
  time([&] { tasks.wait(tasks.flow(build)); });
}

}  // namespace weft::workloads::patterns

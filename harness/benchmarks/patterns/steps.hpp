#pragma once

#include "benchmarks/patterns/busy_work.hpp"
#include "interface/benchmark.hpp"

#include <weft/ranges.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace weft::workloads::patterns {

struct StepShape {
  std::size_t columns_a_thread;
  std::size_t reach;  ///< A task comes after those of the step before that are at most so many columns away.
  double task_us;
};

/// Whether the time covers building a graph and running it, or only running it again.
enum class Timed : std::uint8_t { building, replay };

/// A graph of `wanted.size` steps, each a row of tasks. Nodes are numbered step by step.
struct Steps {
  Steps(const Case& wanted, const StepShape& shape, Timed what);

  /// A node's task. It hashes what its predecessors left, so one that starts early or runs twice leaves a wrong cell.
  [[gnu::noinline]] void compute(std::size_t node) noexcept;

  [[nodiscard]] std::size_t nodes() const noexcept { return output.size(); }
  /// The first few nodes have no predecessor.
  [[nodiscard]] std::size_t sources() const noexcept { return width; }

  /// The columns of the step before that `column` depends on.
  [[nodiscard]] Range neighbours(std::size_t column) const noexcept {
    return {column - std::min(column, reach), column + 1 + std::min(width - 1 - column, reach)};
  }

  /// Calls `add(node, predecessors)` for each node in order, with a span of what it returned for those.
  template <class Handle>
  void build(const auto& add) const {
    std::vector<Handle> before(width);
    std::vector<Handle> current(width);
    for (std::size_t first = 0; first < output.size(); first += width) {
      for (std::size_t column = 0; column < width; ++column) {
        const Range after = first == 0 ? Range{} : neighbours(column);
        current[column] = add(first + column, std::span(before).subspan(after.first, after.size()));
      }
      std::swap(before, current);
    }
  }

  /// For a scheduler that builds a whole graph and then runs it: times what `timed` says. A replay is the second run.
  void time_graph(const auto& time, const auto& build_graph, const auto& run_graph) const {
    const auto build_and_run = [&] {
      build_graph();
      run_graph();
    };
    if (timed == Timed::building) return time(build_and_run);
    build_and_run();
    time(run_graph);
  }

  std::size_t width;
  std::size_t reach;
  Timed timed;
  std::uint64_t seed;
  std::size_t rounds;  ///< Of hashing, in each task.
  std::vector<Cell> output;
};

}  // namespace weft::workloads::patterns

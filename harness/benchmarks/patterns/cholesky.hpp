#pragma once

#include "benchmarks/patterns/busy_work.hpp"
#include "benchmarks/patterns/steps.hpp"
#include "interface/benchmark.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::workloads::patterns {

/// The graph of a Cholesky factorisation of `wanted.size` tiles a side. A tile is one cell.
struct Cholesky {
  /// It reads up to two tiles, and updates a third.
  struct Task {
    std::uint32_t written;
    std::array<std::uint32_t, 2> read;
    std::uint32_t read_count;

    [[nodiscard]] std::span<const std::uint32_t> reads() const noexcept { return {read.data(), read_count}; }
  };

  static constexpr Timed timed = Timed::building;

  Cholesky(const Case& wanted, double task_us);

  /// It hashes its tiles, so one that runs out of order leaves a wrong cell.
  [[gnu::noinline]] void compute(std::size_t node) noexcept;

  [[nodiscard]] std::size_t nodes() const noexcept { return tasks.size(); }
  [[nodiscard]] static std::size_t sources() noexcept { return 1; }

  /// As for Steps, with the edges found by hand. No tile is written after it has been read, so a table of the last
  /// writers is all that takes.
  template <class Handle>
  void build(const auto& add) const {
    std::vector<Handle> writers(output.size());
    std::array<Handle, 3> after{};
    for (std::size_t node = 0; node < tasks.size(); ++node) {
      const Task& task = tasks[node];
      std::size_t count = 0;
      for (const std::uint32_t tile : task.reads()) after.at(count++) = writers[tile];
      if (node >= output.size()) after.at(count++) = writers[task.written];  // The first step writes each tile once.
      writers[task.written] = add(node, std::span(after).first(count));
    }
  }

  static void time_graph(const auto& time, const auto& build_graph, const auto& run_graph) {
    time([&] {
      build_graph();
      run_graph();
    });
  }

  std::uint64_t seed;
  std::size_t rounds;       ///< Of hashing, in each task.
  std::vector<Task> tasks;  ///< In the order of the serial algorithm.
  std::vector<Cell> output;
};

template <class Problem>
concept TaskGraph = std::same_as<Problem, Steps> || std::same_as<Problem, Cholesky>;

}  // namespace weft::workloads::patterns

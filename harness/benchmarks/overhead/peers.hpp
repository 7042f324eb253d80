#pragma once

#include "benchmarks/scheduler/task_body.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <vector>

// The work of the overhead tests, as weft and the other schedulers are given it.
namespace weft::workloads::overhead {

using scheduler::TaskBody;

/// Blocking launches, one after the other.
struct BulkLoop {
  static constexpr std::size_t tasks = 64;

  std::size_t launches;
  std::array<TaskBody, 2> bodies;      ///< Launches take them in turn.
  std::chrono::milliseconds period{};  ///< From one launch to the next; zero for back to back.

  /// Calls `launch(turn)`, which must run `tasks` tasks of `bodies[turn]` and return when they are done.
  template <class RunLaunch>
  void for_each_launch(RunLaunch&& launch) const {
    auto next = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < launches; ++i) {
      launch(i % 2);
      if (period.count() != 0) std::this_thread::sleep_until(next += period);
    }
  }
};

/// One-task launches, each after up to four earlier ones.
struct Topology {
  struct Node {
    std::array<std::uint16_t, 4> distances{};
    std::uint16_t edges = 0;

    /// How far back each predecessor is.
    [[nodiscard]] std::span<const std::uint16_t> back() const noexcept { return {distances.data(), edges}; }
  };

  std::vector<Node> nodes;
  /// A power of two that no distance exceeds: a ring of so many handles is all that a builder has to keep.
  std::size_t window = 1;

  [[nodiscard]] std::size_t slot(std::size_t node) const noexcept { return node & (window - 1); }
};

/// Times what it is given. A peer sets up before calling it, and cleans up after.
using Stopwatch = std::function<void(const std::function<void()>& region)>;

struct BulkPeer {
  std::string name;
  std::function<void(const BulkLoop&, const Stopwatch&)> run;
};

struct GraphPeer {
  std::string name;
  /// Builds the graph and calls `body(node)` for each node.
  std::function<void(const Topology&, const TaskBody& body, const Stopwatch&)> run;
};

/// The peers of one library share its threads, which sleep between runs.
struct Peers {
  std::vector<BulkPeer> bulk;
  std::vector<GraphPeer> graph;
};

void add_tbb(Peers& peers, std::size_t threads);
/// These two add nothing in a build without their library.
void add_openmp(Peers& peers, std::size_t threads);
void add_taskflow(Peers& peers, std::size_t threads);

[[nodiscard]] inline Peers all_peers(std::size_t threads) {
  Peers peers;
  for (const auto add : {add_tbb, add_openmp, add_taskflow}) add(peers, threads);
  return peers;
}

}  // namespace weft::workloads::overhead

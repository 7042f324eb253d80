#pragma once

#include "benchmarks/overhead/peers.hpp"
#include "interface/benchmark.hpp"

#include <memory>

namespace weft::workloads::overhead {

enum class Shape : std::uint8_t {
  chain,
  wavefront,  ///< A square grid, each node after those to its left and above. The last row may be short.
  random,     ///< Four distinct edges each into the last 1000 nodes.
  independent,
};

/// `size` must be under 2^32.
[[nodiscard]] Topology graph_of(Shape shape, std::size_t size, std::uint64_t seed);

/// Builds and runs `wanted.size` empty launches. With the algorithm "held", none starts until all are built.
[[nodiscard]] std::unique_ptr<Benchmark> make_graph(Shape shape, const Case& wanted, std::vector<GraphPeer> peers);

}  // namespace weft::workloads::overhead

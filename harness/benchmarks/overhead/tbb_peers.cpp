#include "benchmarks/overhead/peers.hpp"
#include "support/cpu_peer.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>

namespace weft::workloads::overhead {
namespace {

template <class Partitioner>
BulkPeer bulk_peer(const CpuPeer& arena, const char* form) {
  const auto partitioner = std::make_shared<Partitioner>();
  return {arena.name() + form, [arena, partitioner](const BulkLoop& loop, const Stopwatch& time) {
            const auto launch = [&](std::size_t turn) {
              tbb::parallel_for(std::size_t{0}, BulkLoop::tasks, loop.bodies[turn], *partitioner);
            };
            arena.in_arena([&] { time([&] { loop.for_each_launch(launch); }); });
          }};
}

// Not the lightweight policy: it runs a successor inside its predecessor, and a long chain overflows the stack.
void run_flow_graph(const Topology& graph, const TaskBody& body, const Stopwatch& time) {
  using tbb::flow::continue_msg;
  tbb::flow::graph flow;
  std::vector<tbb::flow::continue_node<continue_msg>> nodes;
  nodes.reserve(graph.nodes.size());
  time([&] {
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      auto& node = nodes.emplace_back(flow, [&body, i](const continue_msg&) { body(i); });
      for (const std::size_t distance : graph.nodes[i].back()) tbb::flow::make_edge(nodes[i - distance], node);
    }
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      if (graph.nodes[i].edges == 0) nodes[i].try_put({});
    }
    flow.wait_for_all();
  });
}

}  // namespace

void add_tbb(Peers& peers, std::size_t threads) {
  const CpuPeer arena(Variant::sleep, threads);
  peers.bulk.push_back(bulk_peer<tbb::auto_partitioner>(arena, ""));
  peers.bulk.push_back(bulk_peer<tbb::affinity_partitioner>(arena, " affinity"));
  peers.graph.push_back(
      {arena.name() + " flow graph", [arena](const Topology& graph, const TaskBody& body, const Stopwatch& time) {
         arena.in_arena([&] { run_flow_graph(graph, body, time); });
       }});
}

}  // namespace weft::workloads::overhead

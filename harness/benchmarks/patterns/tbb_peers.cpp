#include "benchmarks/patterns/peers.hpp"
#include "support/cpu_peer.hpp"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_group.h>

#include <memory>

namespace weft::workloads::patterns {
namespace {

using TbbRange = tbb::blocked_range<std::size_t>;

struct TbbForFork {
  void each(std::size_t count, const auto& body) const {
    tbb::parallel_for(std::size_t{0}, count, body, tbb::simple_partitioner());
  }
};

struct TbbInvokeFork : TbbForFork {
  using TbbForFork::each;

  void join(const auto&... parts) const { tbb::parallel_invoke(parts...); }

  template <std::size_t Count>
  void each(Width<Count> /*count*/, const auto& body) const {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      tbb::parallel_invoke([&body] { body(Index); }...);
    }(std::make_index_sequence<Count>());
  }
};

/// The forking thread keeps one part for itself.
struct TbbGroupFork {
  void join(const auto& own, const auto&... others) const {
    tbb::task_group group;
    (group.run(others), ...);
    group.run_and_wait(own);
  }

  void each(std::size_t count, const auto& body) const {
    tbb::task_group group;
    for (std::size_t i = 1; i < count; ++i) group.run([&body, i] { body(i); });
    group.run_and_wait([&] { body(0); });
  }
};

void partitioned_loop(MapLoop& loop, auto& partitioners) {
  const auto map = [&](std::size_t index) {
    const auto part = [row = loop.row(index)](const TbbRange& range) { row(Range{range.begin(), range.end()}); };
    tbb::parallel_for(TbbRange(0, loop.size), part, partitioners[index]);
  };
  if (loop.rows == 1) return map(0);
  tbb::parallel_for(std::size_t{0}, loop.rows, map, partitioners.back());
}

void partitioned_loop(SumLoop& loop, auto& partitioners) {
  const auto part = [&](const TbbRange& range, std::uint64_t sum) {
    return sum + loop.sum({range.begin(), range.end()});
  };
  loop.output[0] += tbb::parallel_reduce(TbbRange(0, loop.size), std::uint64_t{0}, part, std::plus(), partitioners[0]);
}

// Not the lightweight policy: it runs a node's successors inside it, one after the other.
void run_flow_graph(TaskGraph auto& graph, const Stopwatch& time) {
  using Node = tbb::flow::continue_node<tbb::flow::continue_msg>;
  tbb::flow::graph flow;
  std::vector<Node> nodes;
  nodes.reserve(graph.nodes());
  const auto add = [&](std::size_t index, std::span<Node*> predecessors) {
    Node& node = nodes.emplace_back(flow, [&graph, index](const tbb::flow::continue_msg&) { graph.compute(index); });
    for (Node* predecessor : predecessors) tbb::flow::make_edge(*predecessor, node);
    return &node;
  };
  const auto run = [&] {
    for (Node& node : std::span(nodes).first(graph.sources())) node.try_put({});
    flow.wait_for_all();
  };
  graph.time_graph(time, [&] { graph.template build<Node*>(add); }, run);
}

class TbbForms {
 public:
  TbbForms(std::vector<Peer>& peers, std::size_t threads) : peers_(peers), arena_(Variant::sleep, threads) {}

  template <Recursion Problem>
  void operator()(Problem* problem) {
    add_fork(" parallel_invoke", problem, TbbInvokeFork{});
    add_fork(" task_group", problem, TbbGroupFork{});
    if constexpr (std::same_as<Problem, Skynet> || std::same_as<Problem, TreeSearch>) {
      add_fork(" parallel_for", problem, TbbForFork{});
    }
  }

  void operator()(std::derived_from<Loop> auto* loop) {
    add_loop<tbb::auto_partitioner>("", loop);
    add_loop<tbb::affinity_partitioner>(" affinity", loop);
    add_loop<tbb::static_partitioner>(" static", loop);
  }

  void operator()(TaskGraph auto* graph) {
    add(" flow graph", [graph](const Stopwatch& time) { run_flow_graph(*graph, time); });
  }

 private:
  void add(const char* form, auto run) {
    peers_.push_back(
        {arena_.name() + form, [arena = arena_, run](const Stopwatch& time) { arena.in_arena([&] { run(time); }); }});
  }

  void add_fork(const char* form, auto* problem, auto fork) {
    add(form, [problem, fork](const Stopwatch& time) { time([&] { problem->solve(fork); }); });
  }

  /// Each row has a partitioner, and so has the loop over them. They last from run to run, with what they have learnt.
  template <class Partitioner>
  void add_loop(const char* form, auto* loop) {
    add(form, [loop, partitioners = std::make_shared<std::vector<Partitioner>>(loop->rows + 1)](const Stopwatch& time) {
      time([&] { loop->repeat([&] { partitioned_loop(*loop, *partitioners); }); });
    });
  }

  std::vector<Peer>& peers_;
  CpuPeer arena_;
};

}  // namespace

void add_tbb(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads) {
  std::visit(TbbForms(peers, threads), problem);
}

}  // namespace weft::workloads::patterns

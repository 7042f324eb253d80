#include "benchmarks/overhead/graph.hpp"

#include "benchmarks/overhead/tally.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <map>
#include <random>

namespace weft::workloads::overhead {
namespace {

constexpr std::size_t random_reach = 1000;

using Side = std::function<void(const Topology&, const TaskBody&, const Stopwatch&)>;

/// Launches the nodes in order; those with no predecessor come after `gate`, if there is one.
void launch_nodes(TaskSystem& tasks, const Topology& graph, const TaskBody& body, const Event* gate) {
  std::vector<Launch> ring(graph.window);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    LaunchOptions options{.name = "node"};
    for (const std::size_t distance : graph.nodes[i].back()) {
      Launch& predecessor = ring[graph.slot(i - distance)];
      options.after.push_back(distance == graph.window ? std::move(predecessor) : predecessor);
    }
    if (gate != nullptr && graph.nodes[i].edges == 0) options.after.push_back(*gate);
    ring[graph.slot(i)] = tasks.launch(1, [&body, i](std::size_t) { body(i); }, options);
  }
}

void launch_held_nodes(TaskSystem& tasks, const Topology& graph, const TaskBody& body) {
  const Event built = tasks.event({.name = "graph built"});
  try {
    launch_nodes(tasks, graph, body, &built);
  } catch (...) {
    built.set();
    throw;
  }
  built.set();
}

Side on_weft(TaskSystem& tasks, bool is_held) {
  return [&tasks, is_held](const Topology& graph, const TaskBody& body, const Stopwatch& time) {
    time([&] {
      launch_and_sync(
          tasks, [&] { is_held ? launch_held_nodes(tasks, graph, body) : launch_nodes(tasks, graph, body, nullptr); });
    });
  };
}

/// Runs the graph once more, with tasks that watch their predecessors: that would disturb a timed run.
std::optional<std::string> check_edges(const Topology& graph, const Side& side) {
  std::vector<std::atomic<bool>> is_sound(graph.nodes.size());
  auto watch = [&](std::size_t i) {
    is_sound[i] =
        std::ranges::all_of(graph.nodes[i].back(), [&](std::size_t back) { return is_sound[i - back].load(); });
  };
  side(graph, TaskBody::of(watch), [](const std::function<void()>& region) { region(); });
  const auto first = std::ranges::find_if(is_sound, [](const std::atomic<bool>& sound) { return !sound; });
  if (first == is_sound.end()) return std::nullopt;
  return "launch " + std::to_string(first - is_sound.begin()) + " did not run after its predecessors";
}

class GraphBenchmark final : public Benchmark {
 public:
  GraphBenchmark(Topology graph, bool is_held, std::vector<GraphPeer> peers)
      : graph_(std::move(graph)), is_held_(is_held), peers_(std::move(peers)) {}

  void operator()(std::size_t node) { tally_.count(node); }

  void poison(Context& /*context*/) override { tally_.clear(); }

  Sample run(Context& context) override {
    last_peer_ = nullptr;
    if (is_held_ || graph_.nodes.empty()) return measure(on_weft(context.tasks, is_held_));
    const double held_ns = held_ns_a_launch(context.tasks);
    Sample sample = measure(on_weft(context.tasks, false));
    sample.details.emplace_back("ns a launch if held", held_ns);
    return sample;
  }

  std::optional<std::string> check(Context& context) override {
    if (auto wrong = tally_.check(graph_.nodes.size(), 1)) return wrong;
    if (last_peer_ != nullptr) return check_edges(graph_, last_peer_->run);
    // While a graph streams, most predecessors have ended before their edge is made. Held, every edge is live.
    if (auto wrong = check_edges(graph_, on_weft(context.tasks, true))) return wrong;
    return is_held_ ? std::nullopt : check_edges(graph_, on_weft(context.tasks, false));
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    std::vector<Reference> all;
    all.reserve(peers_.size());
    for (const GraphPeer& peer : peers_) {
      all.push_back({peer.name, [this, &peer] {
                       last_peer_ = &peer;
                       return measure(peer.run);
                     }});
    }
    return all;
  }

 private:
  [[nodiscard]] double ns_a_launch(double ms) const { return 1e6 * ms / static_cast<double>(graph_.nodes.size()); }

  Sample measure(const Side& side) {
    tally_.clear();
    Sample sample;
    side(graph_, TaskBody::of(*this), [&](const std::function<void()>& region) { sample.ms = wall_ms(region); });
    if (!graph_.nodes.empty()) sample.details.emplace_back("ns a launch", ns_a_launch(sample.ms));
    tally_.describe(sample);
    return sample;
  }

  /// The median of three, taken in a variant's first run, which warms up. So it adds nothing to the row's CPU time.
  double held_ns_a_launch(TaskSystem& tasks) {
    if (const auto known = held_ns_.find(tasks.variant()); known != held_ns_.end()) return known->second;
    std::array<double, 3> times{};
    for (double& ms : times) ms = measure(on_weft(tasks, true)).ms;
    std::ranges::sort(times);
    return held_ns_[tasks.variant()] = ns_a_launch(times[1]);
  }

  Topology graph_;
  bool is_held_;
  std::vector<GraphPeer> peers_;
  const GraphPeer* last_peer_ = nullptr;  ///< Who made the run that `check` is about; null for weft.
  std::map<Variant, double> held_ns_;
  Tally tally_;
};

}  // namespace

Topology graph_of(Shape shape, std::size_t size, std::uint64_t seed) {
  Topology graph{std::vector<Topology::Node>(size)};
  const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(size)));
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < size; ++i) {
    Topology::Node& node = graph.nodes[i];
    const auto add_edge = [&](std::size_t distance) {
      if (std::ranges::count(node.back(), distance) != 0) return;
      node.distances[node.edges++] = static_cast<std::uint16_t>(distance);
      graph.window = std::max(graph.window, std::bit_ceil(distance));
    };
    if (shape == Shape::chain) {
      if (i > 0) add_edge(1);
    } else if (shape == Shape::wavefront) {
      if (i % side != 0) add_edge(1);
      if (i >= side) add_edge(side);
    } else if (shape == Shape::random) {
      while (node.edges < std::min(i, node.distances.size())) add_edge(1 + random() % std::min(i, random_reach));
    }
  }
  return graph;
}

std::unique_ptr<Benchmark> make_graph(Shape shape, const Case& wanted, std::vector<GraphPeer> peers) {
  return std::make_unique<GraphBenchmark>(graph_of(shape, wanted.size, wanted.seed), wanted.algorithm == "held",
                                          std::move(peers));
}

}  // namespace weft::workloads::overhead

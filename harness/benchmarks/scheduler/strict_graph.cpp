#include "benchmarks/scheduler/program.hpp"

#include <atomic>
#include <random>
#include <set>

namespace weft::workloads::scheduler {
namespace {

using Edges = std::set<std::pair<std::size_t, std::size_t>>;  ///< From the earlier launch to the later.

constexpr std::size_t max_tasks = 15;
/// The graph's tasks share about this much busy work, which gives a launch that starts early time to be seen.
constexpr std::size_t busy_steps = 10'000'000;

/// A launch whose tasks watch its predecessors.
struct alignas(64) Witness {
  std::size_t tasks = 0;
  std::uint32_t steps = 0;
  std::vector<const Witness*> predecessors;
  /// Four bits a task, which count how often it has finished.
  std::atomic<std::uint64_t> finishes{0};
  std::atomic<const Witness*> overtaken{nullptr};

  // Relaxed throughout: the order has to come from the scheduler.
  void operator()(std::size_t task) {
    for (const Witness* predecessor : predecessors) {
      if (!predecessor->is_complete()) overtaken.store(predecessor, std::memory_order_relaxed);
    }
    static_cast<void>(count_even_steps(0, steps));
    finishes.fetch_add(std::uint64_t{1} << (4 * task), std::memory_order_relaxed);
  }

  /// Whether each task has finished exactly once.
  [[nodiscard]] bool is_complete() const {
    return finishes.load(std::memory_order_relaxed) == std::uint64_t{0x1111'1111'1111'1111} >> (64 - 4 * tasks);
  }
};

class StrictGraph final : public Program {
 public:
  StrictGraph(std::size_t launches, const Edges& edges, std::uint64_t seed) : witnesses_(launches) {
    std::vector<std::vector<std::size_t>> after(launches);
    for (const auto& [from, to] : edges) {
      after[to].push_back(from);
      witnesses_[to].predecessors.push_back(&witnesses_[from]);
    }
    std::mt19937_64 random(seed);
    const std::size_t mean_steps = busy_steps / (launches * (max_tasks + 1) / 2);
    for (std::size_t launch = 0; launch < launches; ++launch) {
      Witness& witness = witnesses_[launch];
      witness.tasks = 1 + random() % max_tasks;
      witness.steps = static_cast<std::uint32_t>(mean_steps / 2 + random() % (mean_steps + 1));
      Step step{"watch edges",          witness.tasks,           TaskBody::of(witness), {},
                std::span(&witness, 1), std::move(after[launch])};
      for (const Witness* predecessor : witness.predecessors) step.reads.emplace_back(std::span(predecessor, 1));
      add(std::move(step));
    }
  }

  /// Edges broken in earlier runs stay on record.
  void rewind() override {
    for (Witness& witness : witnesses_) witness.finishes = 0;
  }

  void poison() override {
    rewind();
    for (Witness& witness : witnesses_) witness.overtaken = nullptr;
  }

  std::optional<std::string> check() override {
    for (const Witness& witness : witnesses_) {
      if (!witness.is_complete()) return name_of(witness) + " did not run each of its tasks once";
      if (const Witness* overtaken = witness.overtaken) {
        return name_of(witness) + " started before " + name_of(*overtaken) + " had finished";
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string name_of(const Witness& witness) const {
    return "launch " + std::to_string(&witness - witnesses_.data());
  }

  std::vector<Witness> witnesses_;
};

}  // namespace

std::unique_ptr<Program> strict_diamond(const Scale& scale) {
  return std::make_unique<StrictGraph>(4, Edges{{0, 1}, {0, 2}, {1, 3}, {2, 3}}, scale.seed);
}

std::unique_ptr<Program> strict_random_graph(const Scale& scale) {
  std::mt19937_64 random(scale.seed);
  Edges edges;
  while (edges.size() < scale.work) {
    const std::size_t from = random() % scale.launches;
    const std::size_t to = random() % scale.launches;
    if (from < to) edges.emplace(from, to);
  }
  return std::make_unique<StrictGraph>(scale.launches, edges, random());
}

}  // namespace weft::workloads::scheduler

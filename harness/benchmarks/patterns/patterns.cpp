#include "benchmarks/patterns/patterns.hpp"

#include "benchmarks/patterns/on_weft.hpp"
#include "support/fixture.hpp"

#include <algorithm>
#include <limits>

namespace weft::workloads::patterns {
namespace {

void solve_serially(Recursion auto& problem) { problem.solve(SerialFork{}); }

void solve_serially(MapLoop& loop) {
  loop.repeat([&] { loop.row(0)(Range{0, loop.input.size()}); });
}

void solve_serially(SumLoop& loop) {
  loop.repeat([&] { loop.output[0] += loop.sum({0, loop.size}); });
}

void solve_serially(TaskGraph auto& graph) {
  for (std::size_t node = 0; node < graph.nodes(); ++node) graph.compute(node);
}

/// A serial run gives the serial time, and the output that every side must match.
template <class Problem, class... Shape>
Parts on_cpu(Fixture& fixture, Shape... shape) {
  auto* const problem = fixture.make<Problem>(fixture.wanted, shape...);
  const std::size_t threads = fixture.wanted.threads;
  const double serial_ms = wall_ms([=] { solve_serially(*problem); });
  const auto* const expected = fixture.keep(problem->output);
  const auto clear = [=] { std::ranges::fill(problem->output, typename decltype(Problem::output)::value_type{}); };

  const auto measure = [=](const std::function<void(const Stopwatch&)>& side) {
    Sample sample;
    side([&](const std::function<void()>& region) {
      clear();
      sample.ms = wall_ms(region);
    });
    if constexpr (std::derived_from<Problem, Loop>) {
      sample.details.emplace_back("µs a loop", 1e3 * sample.ms / static_cast<double>(problem->repeats));
    } else if constexpr (TaskGraph<Problem>) {
      sample.details.emplace_back("% efficient", 100 * serial_ms / (sample.ms * static_cast<double>(threads)));
    }
    return sample;
  };
  const auto run = [=](Context& context) {
    Sample sample = measure([&](const Stopwatch& time) { on_weft(context.tasks, *problem, time); });
    sample.details.emplace_back("serial ms", serial_ms);
    return sample;
  };
  const auto check = [=](Context&) -> Fault {
    const auto wrong = std::ranges::mismatch(*expected, problem->output).in1;
    if (wrong == expected->end()) return std::nullopt;
    return "output " + std::to_string(wrong - expected->begin()) + " differs from that of a serial run";
  };
  Parts parts{.poison = [=](Context&) { clear(); }, .run = run, .check = check};
  auto* const peers = fixture.make<std::vector<Peer>>();
  for (const auto add : {add_tbb, add_openmp, add_taskflow}) add(*peers, problem, threads);
  for (const Peer& peer : *peers) parts.references.push_back({peer.name, [=, &peer] { return measure(peer.run); }});
  return parts;
}

struct Sizes {
  std::vector<std::uint64_t> full;
  std::vector<std::uint64_t> quick;
};

/// `shape` is what the problem's constructor takes after the Case.
template <class Problem>
Test test_of(const std::string& name, const std::string& summary, const char* algorithm, const Sizes& sizes,
             auto... shape) {
  return {.name = name,
          .summary = summary,
          .size_unit = std::derived_from<Problem, Loop> ? "elements" : "",
          .pools_only = true,
          .cpu = {{{algorithm}}, sizes.full, sizes.quick, maker(on_cpu<Problem, decltype(shape)...>, shape...)}};
}

}  // namespace

void add_to(Registry& registry) {
  const auto add = [&](Test test) { registry.tests.push_back(std::move(test)); };
  add(test_of<Fibonacci>("fork_fib", "A Fibonacci number by join, with no cut-off", "join", {{32}, {20}}));
  add(test_of<Skynet>("fork_skynet", "Sums the leaves of a ten-way tree", "nested", {{1'000'000}, {10'000}}));
  add(test_of<TreeSearch>("fork_tree", "Counts the nodes of a deep, unbalanced tree", "nested", {{2000}, {200}}));
  add(test_of<MatrixProduct>("fork_matmul", "A recursive matrix product", "join", {{1024}, {128}}));

  add(test_of<MapLoop>("loop_map", "y[i] += 3 * x[i], repeated", "run",
                       {{1000, 100'000, 10'000'000}, {1000, 100'000}}));
  add(test_of<SumLoop>("loop_sum", "A sum of integers, repeated", "reduce", {{100'000, 10'000'000}, {100'000}}));
  add(test_of<MapLoop>("loop_nested", "loop_map inside a loop of 4", "nested", {{100'000}, {10'000}}, std::size_t{4}));

  const auto add_steps = [&](const std::string& name, const char* summary, const StepShape& shape) {
    const Sizes steps{{1000}, {30}};
    add(test_of<Steps>(name, summary, "streamed", steps, shape, Timed::building));
    add(test_of<Steps>(name + "_replay", name + ", recorded once and replayed", "replay", steps, shape, Timed::replay));
  };
  add_steps("steps_stencil", "Steps of one 4 µs task a thread, each after its three neighbours",
            {.columns_a_thread = 1, .reach = 1, .task_us = 4});
  add_steps("steps_wide", "Steps of four 2 µs tasks a thread, each after its three neighbours",
            {.columns_a_thread = 4, .reach = 1, .task_us = 2});
  add_steps("steps_all", "Steps of one 16 µs task a thread, each after all of the step before",
            {.columns_a_thread = 1, .reach = std::numeric_limits<std::size_t>::max(), .task_us = 16});

  add(test_of<Cholesky>("flow_cholesky", "The graph of a tiled Cholesky, 5 µs a task, from its reads and writes",
                        "flow", {{32}, {8}}, 5.0));
}

}  // namespace weft::workloads::patterns

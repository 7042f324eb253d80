#include "benchmarks/scheduler/scheduler.hpp"

#include "benchmarks/scheduler/program_benchmark.hpp"

#include <array>

namespace weft::workloads::scheduler {
namespace {

// clang-format off
constexpr auto table = std::to_array<Definition>({
    {"super_super_light", "A chain of launches that copy 2^15 integers",
     ping_pong_copy, {400, 1 << 15}, {400, 1 << 15}},
    {"super_light", "A chain of launches with 32 steps on each of 2^15 integers",
     ping_pong_equal, {400, 1 << 15}, {40, 1 << 13}},
    {"ping_pong_equal", "A chain of launches with 32 steps on each of 2^19 integers",
     ping_pong_equal, {400, 1 << 19}, {6, 1 << 16}},
    {"ping_pong_unequal", "A chain of launches with 64 to 0 steps on each of 2^19 integers",
     ping_pong_unequal, {400, 1 << 19}, {4, 1 << 16}},
    {"recursive_fibonacci", "Independent launches of 256 recursive Fibonacci numbers",
     recursive_fibonacci, {30, 25}, {6, 16}},
    {"math_operations_in_tight_for_loop", "A chain of launches of 16 tasks that sum series",
     math_chain, {2000, 512}, {24, 512}},
    {"math_operations_in_tight_for_loop_fewer_tasks", "Independent launches of 9 tasks that sum series",
     math_independent, {2000, 512}, {24, 512}},
    {"math_operations_in_tight_for_loop_fan_in", "Launches that sum series, then one that adds their arrays",
     math_fan_in, {256, 2048}, {16, 1024}},
    {"math_operations_in_tight_for_loop_reduction_tree", "Launches that sum series, added pairwise up a tree",
     math_reduction_tree, {32, 16384}, {8, 2048}},
    {"spin_between_run_calls", "Two long tasks between two short launches",
     spin_between_run_calls, {3, 40}, {3, 30}},
    {"mandelbrot_chunked", "One launch of 128 tasks over interleaved rows of the Mandelbrot set",
     mandelbrot, {1, 1600}, {1, 256}},
    {"strict_diamond_deps", "Checks every edge of a diamond",
     strict_diamond, {4, 4}, {4, 4}, false},
    {"strict_graph_deps_small", "Checks the 2 random edges among 4 launches",
     strict_random_graph, {4, 2}, {4, 2}, false},
    {"strict_graph_deps_med", "Checks the 1000 random edges among 100 launches",
     strict_random_graph, {100, 1000}, {100, 1000}, false},
    {"strict_graph_deps_large", "Checks the 20000 random edges among 1000 launches",
     strict_random_graph, {1000, 20000}, {1000, 20000}, false},
});
// clang-format on

Parts on_cpu(Fixture& fixture, const Definition* definition, Submission submission) {
  Scale scale = fixture.wanted.quick ? definition->quick : definition->full;
  scale.seed = fixture.wanted.seed;
  return parts_of(fixture, definition->make(scale), submission);
}

Test test_of(const Definition& definition, Submission submission) {
  Test test{.name = definition.name, .summary = definition.summary, .size_unit = ""};
  if (submission == Submission::async) {
    test.name += "_async";
    if (definition.has_blocking_form) test.summary += "; dependencies and one sync";
  }
  test.cpu.algorithms = {{submission == Submission::async ? "async" : "blocking"}};
  test.cpu.sizes = {definition.full.launches};
  test.cpu.quick_sizes = {definition.quick.launches};
  test.cpu.make = maker(on_cpu, &definition, submission);
  return test;
}

}  // namespace

std::span<const Definition> definitions() { return table; }

void add_to(Registry& registry) {
  for (const Definition& definition : table) {
    if (definition.has_blocking_form) registry.tests.push_back(test_of(definition, Submission::blocking));
    registry.tests.push_back(test_of(definition, Submission::async));
  }
}

}  // namespace weft::workloads::scheduler

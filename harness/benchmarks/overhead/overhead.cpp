#include "benchmarks/overhead/overhead.hpp"

#include "benchmarks/overhead/bulk.hpp"
#include "benchmarks/overhead/graph.hpp"
#include "interface/errors.hpp"

namespace weft::workloads::overhead {
namespace {

constexpr std::uint64_t max_launches = 10'000'000;

Test& add_test(Registry& registry, const char* name, const char* summary, const char* size_unit = "launches") {
  return registry.tests.emplace_back(
      Test{.name = name, .summary = summary, .size_unit = size_unit, .pools_only = true});
}

Path bulk_path(BulkWork work, std::uint64_t launches, std::uint64_t quick_launches) {
  return {{{"blocking"}}, {launches}, {quick_launches}, [work](const Case& wanted, Context& /*context*/) {
            require_launch_count(wanted);
            return make_bulk(work, wanted, all_peers(wanted.threads).bulk);
          }};
}

Path graph_path(Shape shape) {
  return {{{"streamed"}, {"held"}}, {316 * 316}, {64 * 64}, [shape](const Case& wanted, Context& /*context*/) {
            require_launch_count(wanted);
            return make_graph(shape, wanted, all_peers(wanted.threads).graph);
          }};
}

}  // namespace

void require_launch_count(const Case& wanted) {
  if (wanted.size <= max_launches) return;
  throw InputError("--size must be at most " + std::to_string(max_launches) + " for the overhead tests, not " +
                   std::to_string(wanted.size));
}

void add_to(Registry& registry) {
  add_test(registry, "bulk_empty", "Blocking launches of 64 empty tasks").cpu = bulk_path(BulkWork::empty, 4000, 500);
  add_test(registry, "bulk_copy", "Blocking launches of 64 tasks that add 1 to 512 integers").cpu =
      bulk_path(BulkWork::copy, 2500, 300);
  add_test(registry, "bulk_skewed", "Blocking launches of 64 tasks, task t looping 400 t times").cpu =
      bulk_path(BulkWork::skewed, 500, 8);
  add_test(registry, "graph_chain", "Empty launches in a chain").cpu = graph_path(Shape::chain);
  add_test(registry, "graph_wavefront", "Empty launches in a square grid").cpu = graph_path(Shape::wavefront);
  add_test(registry, "graph_random", "Empty launches, each after 4 of the last 1000").cpu = graph_path(Shape::random);
  add_test(registry, "graph_independent", "Empty launches with no edges").cpu = graph_path(Shape::independent);
  add_test(registry, "idle", "CPU time with one empty launch every 10 ms").cpu = bulk_path(BulkWork::idle, 30, 5);
  add_test(registry, "gpu_chain", "Empty kernels, each a launch after the last").cuda = {{{"chain"}}, {1000}, {200}};
  add_test(registry, "gpu_round_trip", "An empty kernel and a CPU task in turn", "pairs").cuda = {
      {{"chain"}}, {500}, {100}};
  add_test(registry, "gpu_replay", "gpu_chain, recorded once and replayed").cuda = {{{"replay"}}, {1000}, {200}};
}

}  // namespace weft::workloads::overhead

#include "interface/errors.hpp"
#include "interface/registry.hpp"
#include "search/bench/command.hpp"
#include "search/bench/instances.hpp"
#include "search/bench/search_benchmark.hpp"
#include "support/ranks.hpp"

#include <weft/detail/launcher.hpp>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t cpu_exhaustive_points = 8'000'000;
constexpr std::uint64_t quick_cpu_exhaustive_points = 2'000'000;
constexpr std::uint64_t quick_dense_points = 2'000'000;
constexpr std::uint64_t quick_cuda_exhaustive_points = instance_points / 13;

std::vector<std::uint64_t> find_on(const CpuPeer& peer, const Problem* problem, Range range) {
  std::vector<std::uint64_t> hits;
  std::mutex mutex;
  peer.for_ranges(range.end - range.begin, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint64_t> found;
    find_plainly(*problem, {range.begin + begin, range.begin + end}, found);
    if (found.empty()) return;
    const std::scoped_lock lock(mutex);
    hits.insert(hits.end(), found.begin(), found.end());
  });
  std::ranges::sort(hits);
  return hits;
}

Parts on_cpu(Fixture& fixture, Instance (*instance)()) {
  const Row row(fixture, instance());
  Parts parts = row.parts(fixture, make_cpu_searcher(version_named(fixture.wanted.algorithm)));
  parts.on_peer = [=, points = fixture.wanted.quick ? quick_cpu_exhaustive_points
                                                    : cpu_exhaustive_points](const CpuPeer& peer) {
    return std::vector{row.reference(peer.running("naive search"), points * peer.threads(),
                                     std::bind_front(find_on, peer, &row.instance->problem))};
  };
  return parts;
}

bool run_on_cpu(const Arguments& arguments, Context& context, std::ostream& out) {
  run_command(arguments, context, out, [&](Version version, Capacity capacity) {
    if (arguments.has("--devices")) throw InputError("--devices needs a GPU, and does not go with --device cpu");
    return std::vector<Worker>{{context, make_cpu_searcher(version, capacity)}};
  });
  return true;
}

// Rank 0's calling thread counts as one, and mostly waits for the other ranks.
void fit_to_rank(Options& options, std::size_t threads) {
  const char* const variable = std::getenv("WEFT_THREADS");
  const bool is_chosen = options.threads || (variable != nullptr && *variable != '\0');
  if (!is_chosen && has_other_ranks() && weft::detail::launched_placement().rank == 0) options.threads = threads + 1;
}

}  // namespace

void add_to(Registry& registry) {
  registry.tests.push_back({
      .name = "search",
      .summary = "Grid search of the built-in instance, by branch and bound",
      .size_unit = "points",
      .cpu = {{{"pruned"}}, {instance_points}, {instance_points}, maker(on_cpu, built_in_instance)},
      .cuda = {{{"pruned"}}, {instance_points}, {instance_points}},
  });
  registry.tests.push_back({
      .name = "search_dense",
      .summary = "Grid search with ten dense random constraints",
      .size_unit = "points",
      .cpu = {{{"pruned"}}, {instance_points}, {quick_dense_points}, maker(on_cpu, dense_instance)},
      .cuda = {{{"pruned"}}, {instance_points}, {instance_points}},
  });
  registry.tests.push_back({
      .name = "search_exhaustive",
      .summary = "Grid search that tests every point, with several batches in flight",
      .size_unit = "points",
      .cpu = {{{"streams"}, {"batched", true}},
              {cpu_exhaustive_points},
              {quick_cpu_exhaustive_points},
              maker(on_cpu, built_in_instance)},
      .cuda = {{{"streams"}, {"batched", true}, {"managed", true}}, {instance_points}, {quick_cuda_exhaustive_points}},
  });
  registry.commands.push_back({
      .name = "search",
      .summary = "List the points of a grid that meet linear constraints",
      .example = "weft search --constraints disp.txt --grid grid.txt -o results.txt",
      .options = command_options(),
      .files = list_files,
      .adjust_options = fit_to_rank,
      .cpu = run_on_cpu,
  });
}

}  // namespace weft::workloads::search

#include "search/bench/command.hpp"

#include "files/array.hpp"
#include "files/output_file.hpp"
#include "files/table.hpp"
#include "interface/chosen.hpp"
#include "interface/errors.hpp"
#include "search/batches.hpp"
#include "search/bench/instances.hpp"
#include "search/bench/other_ranks.hpp"
#include "search/bench/point_writer.hpp"
#include "search/bench/problem_files.hpp"
#include "support/progress_bar.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t most_streams = 64;
constexpr std::size_t most_devices = 64;

Capacity capacity_of(const Arguments& arguments) { return {.slots = arguments.whole("--streams", 1, most_streams)}; }

Problem problem_of(const Arguments& arguments) {
  const double kk = arguments.real("--kk");
  if (kk < 0) throw InputError("--kk must not be negative");
  if (arguments.has("--constraints") != arguments.has("--grid")) {
    throw InputError("give both --constraints and --grid, or neither for the built-in instance");
  }
  if (!arguments.has("--grid")) return built_in_problem(kk);

  const std::string& constraints = arguments.text("--constraints");
  const std::string& grid = arguments.text("--grid");
  require_separate_inputs(arguments, "--constraints", "--grid");
  const Table constraint_table = read_table(constraints);
  return problem_from(constraint_table, read_table(grid), kk);
}

/// As rank 0 of `ranks`, or alone if that is null.
void search_files(const Arguments& arguments, const Context& context, std::ostream& out, Ranks* ranks,
                  const MakeWorkers& make_workers) {
  const Version version = version_named(arguments.text("--algorithm"));
  const Capacity capacity = capacity_of(arguments);
  const Problem problem = problem_of(arguments);
  const std::string& path = arguments.text("--output");
  OutputFile file(path);
  std::vector<Worker> workers = make_workers(version, capacity);
  std::optional<OtherRanks> others;
  if (ranks != nullptr)
    std::ranges::copy(others.emplace(*ranks, problem, version).workers(), std::back_inserter(workers));

  PointWriter writer(problem, [&](std::string_view text) { file.write(text); });
  ProgressBar bar(path == "-" ? nullptr : context.terminal);
  const std::uint64_t count = search_in_batches(workers, {.problem = problem,
                                                          .range = {0, *point_count(problem)},
                                                          .sink = [&](auto hits) { writer.write(hits); },
                                                          .progress = [&](double share) { bar.show(share); }});
  bar.erase();
  if (others) {
    others->dismiss();
    ranks->finish();
  }
  file.commit();
  out << "result pnts: " << std::to_string(count) << '\n';
}

}  // namespace

Version version_named(std::string_view algorithm) {
  using enum Version;
  return chosen<Version>("--algorithm", algorithm,
                         {{"pruned", pruned}, {"streams", streams}, {"batched", batched}, {"managed", managed}});
}

std::vector<int> parse_devices(std::string_view list, int gpu_count) {
  std::vector<int> ordinals;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    int ordinal = 0;
    const auto [stop, error] = std::from_chars(list.data() + begin, list.data() + end, ordinal);
    if (error != std::errc{} || stop != list.data() + end || ordinal < 0) {
      throw InputError("--devices must be numbers of GPUs such as 0,1, not '" + std::string(list) + "'");
    }
    if (ordinal >= gpu_count) {
      throw InputError("--devices names GPU " + std::to_string(ordinal) + ", but the last is GPU " +
                       std::to_string(gpu_count - 1));
    }
    ordinals.push_back(ordinal);
    begin = end + 1;
  }
  if (ordinals.size() > most_devices) throw InputError("--devices takes at most " + std::to_string(most_devices));
  return ordinals;
}

std::vector<Option> command_options() {
  return {
      {"--constraints", "A row per constraint: a coefficient per variable, d, ey. By default the built-in instance"},
      {"--grid", "A row per variable: start, end, step"},
      {"--kk", "A point is kept when every |c.x - d| <= kk * ey", "0.3"},
      {"--algorithm", "pruned (branch and bound), or to test every point: streams, batched or managed", "pruned"},
      {"--streams", "Batches in flight on each device, 1 to " + std::to_string(most_streams),
       std::to_string(Capacity{}.slots)},
      {"--devices", "The GPUs that share the batches, such as 0,1. By default one"},
      {.names = "-o,--output", .help = "The file for the points, a line each", .is_required = true},
  };
}

void list_files(const Arguments& arguments, FileUses& uses) {
  add_file(uses, arguments, "--constraints", Access::read);
  add_file(uses, arguments, "--grid", Access::read);
  add_file(uses, arguments, "--output", Access::result);
}

void run_command(const Arguments& arguments, const Context& context, std::ostream& out,
                 const MakeWorkers& make_workers) {
  if (!has_other_ranks()) return search_files(arguments, context, out, nullptr, make_workers);
  run_as_rank(context.tasks, [&](Ranks& ranks) {
    if (ranks.rank() == 0) return search_files(arguments, context, out, &ranks, make_workers);
    serve_rank_zero(ranks, [&](Version version) { return make_workers(version, capacity_of(arguments)); });
  });
}

}  // namespace weft::workloads::search

#include "search/search.hpp"

#include "files/output_file.hpp"
#include "files/table.hpp"
#include "interface/errors.hpp"
#include "search/batches.hpp"
#include "search/built_in_instance.hpp"
#include "search/point_writer.hpp"
#include "search/problem_files.hpp"
#include "search/search_benchmark.hpp"
#include "support/cpu_peer.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t most_streams = 64;

constexpr std::uint64_t cpu_exhaustive_points = 8'000'000;
constexpr std::uint64_t quick_cpu_exhaustive_points = 2'000'000;
constexpr std::uint64_t quick_cuda_exhaustive_points = built_in_points / 13;

class CpuBenchmark final : public SearchBenchmark {
 public:
  explicit CpuBenchmark(const Case& setup)
      : SearchBenchmark(setup, make_cpu_searcher({})),
        threads_(setup.threads),
        points_per_thread_(setup.quick ? quick_cpu_exhaustive_points : cpu_exhaustive_points) {}

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const std::uint64_t most_points = points_per_thread_ * (variant == Variant::serial ? 1 : threads_);
    return {reference(peer.name(), most_points, [this, peer](Range range) { return find(peer, range); })};
  }

 private:
  [[nodiscard]] std::vector<std::uint64_t> find(const CpuPeer& peer, Range range) const {
    std::vector<std::uint64_t> hits;
    std::mutex mutex;
    peer.for_ranges(range.end - range.begin, [&](std::size_t begin, std::size_t end) {
      std::vector<std::uint64_t> found;
      find_plainly(problem(), {range.begin + begin, range.begin + end}, found);
      if (found.empty()) return;
      const std::scoped_lock lock(mutex);
      hits.insert(hits.end(), found.begin(), found.end());
    });
    std::ranges::sort(hits);
    return hits;
  }

  std::size_t threads_;
  std::uint64_t points_per_thread_;
};

Problem problem_of(const Arguments& arguments) {
  const double kk = arguments.real("--kk");
  if (kk < 0) throw InputError("--kk must not be negative");
  if (arguments.has("--constraints") != arguments.has("--grid")) {
    throw InputError("give both --constraints and --grid, or neither for the built-in instance");
  }
  if (!arguments.has("--grid")) return built_in_problem(kk);

  const std::string& constraints = arguments.text("--constraints");
  const std::string& grid = arguments.text("--grid");
  if (constraints == "-" && grid == "-") throw InputError("only one of --constraints and --grid can be standard input");
  const std::string& output = arguments.text("--output");
  for (const std::string& input : {constraints, grid}) {
    std::error_code unreadable;
    if (std::filesystem::equivalent(input, output, unreadable)) {
      throw InputError("the output would replace the input file '" + input + "'");
    }
  }
  const Table constraint_table = read_table(constraints);
  return problem_from(constraint_table, read_table(grid), kk);
}

}  // namespace

Method method_named(std::string_view algorithm) {
  if (algorithm == "pruned") return Method::pruned;
  if (algorithm == "streams") return Method::exhaustive;
  throw InputError("--algorithm must be pruned or streams, not '" + std::string(algorithm) + "'");
}

void run_command(const Arguments& arguments, Context& context, std::ostream& out,
                 const std::function<std::unique_ptr<Searcher>(Capacity)>& make_searcher) {
  const Method method = method_named(arguments.text("--algorithm"));
  const Capacity capacity{.slots = arguments.whole("--streams", 1, most_streams)};
  const Problem problem = problem_of(arguments);

  OutputFile file(arguments.text("--output"));
  PointWriter writer(problem, [&](std::string_view text) { file.write(text); });
  const std::uint64_t count = search_in_batches(context, *make_searcher(capacity), problem, {0, *point_count(problem)},
                                                method, [&](auto hits) { writer.write(hits); });
  file.commit();
  out << "result pnts: " << std::to_string(count) << '\n';
}

void add_to(Registry& registry) {
  const auto make = [](const Case& setup, Context&) { return std::make_unique<CpuBenchmark>(setup); };
  registry.tests.push_back({
      .name = "search",
      .summary = "grid search of the built-in instance, by branch and bound",
      .size_unit = "points",
      .cpu = {{{"pruned"}}, {built_in_points}, {built_in_points}, make},
      .cuda = {{{"pruned"}}, {built_in_points}, {built_in_points}},
  });
  registry.tests.push_back({
      .name = "search_exhaustive",
      .summary = "grid search that tests every point, with several batches in flight",
      .size_unit = "points",
      .cpu = {{{"streams"}}, {cpu_exhaustive_points}, {quick_cpu_exhaustive_points}, make},
      .cuda = {{{"streams"}}, {built_in_points}, {quick_cuda_exhaustive_points}},
  });
  registry.commands.push_back({
      .name = "search",
      .summary = "List the points of a grid that meet linear constraints",
      .example = "weft search --constraints disp.txt --grid grid.txt -o results.txt",
      .options =
          {
              {"--constraints",
               "A row per constraint: a coefficient per variable, d, ey. By default the built-in instance"},
              {"--grid", "A row per variable: start, end, step"},
              {"--kk", "A point is kept when every |c.x - d| <= kk * ey", "0.3"},
              {"--algorithm", "pruned (branch and bound) or streams (every point)", "pruned"},
              {"--streams", "Batches in flight, 1 to " + std::to_string(most_streams),
               std::to_string(Capacity{}.slots)},
              {.names = "-o,--output", .help = "The file for the points, a line each", .is_required = true},
          },
      .cpu =
          [](const Arguments& arguments, Context& context, std::ostream& out) {
            run_command(arguments, context, out, make_cpu_searcher);
            return true;
          },
  });
}

}  // namespace weft::workloads::search

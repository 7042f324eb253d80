#include "cli/command_line.hpp"
#include "cli/value_list.hpp"
#include "commands/bench.hpp"
#include "commands/commands.hpp"
#include "interface/size_text.hpp"
#include "measuring/plan.hpp"
#include "measuring/selection.hpp"
#include "output/csv.hpp"
#include "output/sweep_table.hpp"
#include "output/table.hpp"
#include "records/grid.hpp"
#include "support/progress_bar.hpp"
#include "words.hpp"

namespace weft::harness {
namespace {

using workloads::Arguments;
using workloads::InputError;
using workloads::Option;
using workloads::Registry;
using workloads::Test;

bool has_size(const Test& test) { return !test.size_unit.empty(); }
bool has_block_size(const Test& test) { return std::ranges::count(test.options, block_size_option, key_of) > 0; }

/// Says which tests stay the same along the axis of `flag`.
void note_misfits(std::span<const Selected> selection, const Invocation& invocation, const std::string& flag,
                  bool (*fits)(const Test&)) {
  if (!invocation.arguments.has(flag)) return;
  std::vector<std::string> names;
  for (const Selected& selected : selection) {
    if (!fits(*selected.test)) names.push_back(selected.test->name);
  }
  if (!names.empty()) invocation.console.err << "weft: " << flag << " changes nothing in " << joined(names) << "\n";
}

/// Each of `points` with `key` set to each value that `flag` lists.
std::vector<Arguments> varied(const std::vector<Arguments>& points, const std::string& flag, const std::string& key) {
  if (!points.front().has(flag)) return points;
  if (key != flag && points.front().has(key)) throw InputError("give either " + flag + " or " + key);
  const std::set<std::uint64_t> values = parse_value_list(points.front().text(flag), flag);
  std::vector<Arguments> all;
  for (const Arguments& point : points) {
    for (const std::uint64_t value : values) all.emplace_back(point).set(key, std::to_string(value));
  }
  return all;
}

/// Sets a job apart from all others of its sweep.
std::string subject_of(const Job& job) {
  const Arguments& own = job.input.arguments;
  return title_of(job) + " -n " + std::to_string(job.input.threads) +
         (own.has(block_size_option) ? ", block " + own.text(block_size_option) : "");
}

std::vector<Job> plan_sweep(const Registry& registry, const Invocation& invocation, const Gpus& gpus) {
  const std::vector<Selected> selection = select_tests(registry, invocation);
  note_misfits(selection, invocation, "--sizes", has_size);
  note_misfits(selection, invocation, "--block-sizes", has_block_size);
  std::vector<Arguments> points = varied({invocation.arguments}, "--sizes", "--size");
  points = varied(varied(points, "--block-sizes", block_size_option), "--threads", "--threads");

  RuntimeChoice runtime = invocation.runtime;
  if (!runtime.options.variant && !runtime.is_every_variant) runtime.options.variant = Variant::sleep;
  std::vector<Job> jobs;
  std::set<std::string> planned;  // A test that lacks an axis is the same all along it.
  for (const Arguments& point : points) {
    if (point.has("--threads")) runtime.threads = workloads::parse_size(point.text("--threads"), "--threads");
    for (const Job& job : plan_jobs(selection, {point, invocation.operands, runtime, invocation.console}, gpus)) {
      if (planned.insert(subject_of(job) + " " + std::to_string(job.input.size)).second) jobs.push_back(job);
    }
  }
  return jobs;
}

/// A value that a test refuses costs one cell and not the sweep, unless there is no other cell.
std::vector<Result> work_through(const std::vector<Job>& jobs, const Bench& bench) {
  std::vector<Result> results;
  std::vector<std::string> refusals;
  for (Job job : jobs) {
    workloads::ProgressBar progress(bench.console().terminal());
    progress.show(results.size(), jobs.size(), subject_of(job));
    try {
      results.push_back(judge(job, bench.measure(job)));
    } catch (const InputError& refusal) {
      job.obstacle = refusals.emplace_back(refusal.what());
      results.push_back(judge(job, bench.measure(job)));
    }
  }
  if (!jobs.empty() && refusals.size() == jobs.size()) throw InputError(refusals.front());
  return results;
}

ExitStatus sweep(const Registry& registry, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (invocation.operands.empty()) throw InputError("sweep needs a test; see 'weft list'");
  Bench bench(invocation);
  const std::vector<Job> jobs = plan_sweep(registry, invocation, bench.machine().gpus);
  std::optional<workloads::OutputFile> csv;
  if (arguments.has("--csv")) csv.emplace(arguments.text("--csv"));

  std::ostream& out = bench.console().out;
  out << bench.machine() << std::flush;
  const std::vector<Result> results = work_through(jobs, bench);
  const std::vector<Grid> grids = grids_of(records_of(results));
  for (const Grid& grid : grids) print_grid(out, grid);
  bench.save(results);
  if (csv) {
    csv->write(csv_of(grids));
    csv->commit();
  }
  return has_row(results, Verdict::failed) ? ExitStatus::failed : ExitStatus::fine;
}

void list_sweep_files(const Arguments& arguments, workloads::FileUses& uses) {
  for (const char* flag : {"--csv", "--json"}) add_file(uses, arguments, flag, workloads::Access::result);
}

/// The runtime checks the greatest thread count, and the header shows it.
void take_most_threads(Arguments& arguments) {
  if (!arguments.has("--threads")) return;
  const std::set<std::uint64_t> counts = parse_value_list(arguments.text("--threads"), "--threads");
  arguments.set("--threads", std::to_string(counts.contains(0) ? 0 : *counts.rbegin()));
}

}  // namespace

Subcommand sweep_command(const Registry& registry) {
  std::vector<Option> options{
      {"--sizes",
       "Values and ranges that double, such as 1M,10M or 2^8..2^28 or 2^8-3..2^28-3. --threads takes these too"},
      {"--block-sizes", "Values and ranges of a test's --block-size, such as 16..1024"}};
  for (Option flag : selection_flags(registry)) {
    if (flag.names == "--algorithm") flag.names = "--algorithms,--algorithm";
    options.push_back(flag);
  }
  for (const Option& flag : Bench::flags()) options.push_back(flag);
  options.push_back({"--csv", "Also write the table to this file; with -, to standard output in the table's place"});
  return {.name = "sweep",
          .summary = "Check and time tests over sizes, algorithms, block sizes and thread counts",
          .example =
              "weft sweep scan --sizes 2^8..2^28 --algorithms all --csv scan.csv\n"
              "  weft sweep saxpy --device cpu --threads 1..16",
          .options = options,
          .operands = Option{"tests", "Names or globs, from 'weft list'"},
          .files = list_sweep_files,
          .action = [&registry](const Invocation& invocation) { return sweep(registry, invocation); },
          .adjust_runtime_flags = take_most_threads};
}

}  // namespace weft::harness

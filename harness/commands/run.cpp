#include "commands/commands.hpp"
#include "files/output_file.hpp"
#include "machine/machine.hpp"
#include "machine/session.hpp"
#include "measuring/plan.hpp"
#include "measuring/selection.hpp"
#include "report/json.hpp"
#include "report/progress.hpp"
#include "report/table.hpp"

#include <algorithm>
#include <cstdlib>

namespace weft::harness {
namespace {

using workloads::Arguments;
using workloads::DeviceKind;

constexpr std::uint64_t most_repeats = 1'000'000;

bool has_row(const std::vector<Result>& results, Verdict verdict) {
  return std::ranges::any_of(
      results, [&](const Result& result) { return std::ranges::count(result.rows, verdict, &Row::verdict) > 0; });
}

/// Measures the jobs, and prints each as it ends.
std::vector<Result> work_through(const std::vector<Job>& jobs, const Options& options,
                                 std::optional<std::size_t> repeat, const Console& console) {
  const bool in_colour = console.out_is_terminal && std::getenv("NO_COLOR") == nullptr;
  std::vector<Result> results;
  for (const Job& job : jobs) {
    console.out.flush();
    {
      const Progress progress(console, results.size(), jobs.size(), title_of(job));
      results.push_back(judge(job, measure(job, options, Pace(job.input, repeat))));
    }
    print_block(console.out, results.back(), in_colour);
  }
  return results;
}

ExitStatus run(const workloads::Registry& registry, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Options& options = invocation.runtime.options;
  std::optional<std::size_t> repeat;
  if (arguments.has("--repeat")) repeat = arguments.whole("--repeat", 1, most_repeats);
  const Machine machine = describe_machine(invocation.runtime);
  const std::vector<Job> jobs = plan_jobs(registry, invocation, machine.gpus);
  std::optional<workloads::OutputFile> json;
  if (arguments.has("--json")) json.emplace(arguments.text("--json"));

  // The pools of device and pinned memory last as long as some Device does, and each turn has its own.
  const Session pool_keeper(with_variant(options, Variant::serial),
                            machine.gpus.found.empty() ? DeviceKind::cpu : DeviceKind::cuda);

  const Console& given = invocation.console;
  const bool json_takes_output = json && arguments.text("--json") == "-";
  const Console console =
      json_takes_output ? Console{given.err, given.err, given.err_is_terminal, given.err_is_terminal} : given;
  console.out << machine;
  const std::vector<Result> results = work_through(jobs, options, repeat, console);
  print_summary(console.out, results);
  console.out.flush();
  if (json) {
    json->write(json_report(machine, results));
    json->commit();
  }
  const bool too_slow = arguments.has("--strict") && has_row(results, Verdict::slow);
  return too_slow || has_row(results, Verdict::failed) ? ExitStatus::failed : ExitStatus::fine;
}

}  // namespace

Subcommand run_command(const workloads::Registry& registry) {
  std::vector<workloads::Option> options = selection_flags(registry);
  options.push_back({"--repeat", "Timed runs of each side. Default: as many as fit a time budget"});
  options.push_back({"--json", "Also write the rows to this file; with -, to standard output in the table's place"});
  options.push_back({.names = "--strict", .help = "Exit with status 1 for a NOT OK row too", .is_flag = true});
  return {.name = "run",
          .summary = "Check and time tests beside their references",
          .example = "weft run 'scan*' saxpy --runtime sleep --size 2^24-3 --json results.json",
          .options = options,
          .operands = workloads::Option{"tests", "Names or globs, from 'weft list'. Default: all"},
          .action = [&registry](const Invocation& invocation) { return run(registry, invocation); }};
}

}  // namespace weft::harness

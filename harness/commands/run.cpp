#include "commands/bench.hpp"
#include "commands/commands.hpp"
#include "machine/environment.hpp"
#include "measuring/plan.hpp"
#include "measuring/reference_exe.hpp"
#include "measuring/selection.hpp"
#include "output/table.hpp"
#include "records/baseline.hpp"
#include "support/progress_bar.hpp"

namespace weft::harness {
namespace {

using workloads::Access;
using workloads::Arguments;

void list_run_files(const Arguments& arguments, workloads::FileUses& uses) {
  add_file(uses, arguments, "--baseline", Access::read);
  add_file(uses, arguments, "--reference-exe", Access::read);
  add_file(uses, arguments, "--json", Access::result);
}

std::optional<SavedRun> read_baseline(const Invocation& invocation, const Machine& machine) {
  if (!invocation.arguments.has("--baseline")) return std::nullopt;
  SavedRun baseline = read_saved_run(invocation.arguments.text("--baseline"));
  for (const std::string& difference : hardware_differences(baseline.machine, machine)) {
    invocation.console.err << "weft: warning: the machine differs from that of " << baseline.name << " in its "
                           << difference << '\n';
  }
  return baseline;
}

ExitStatus run(const workloads::Registry& registry, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Bench bench(invocation);
  std::vector<Job> jobs = plan_jobs(select_tests(registry, invocation), invocation, bench.machine().gpus);
  if (arguments.has("--reference-exe")) assign_reference_exe(arguments.text("--reference-exe"), jobs);
  const std::optional<SavedRun> baseline = read_baseline(invocation, bench.machine());

  const Console& console = bench.console();
  const bool in_colour = console.out_is_terminal && !variable("NO_COLOR");
  const bool is_brief = arguments.has("--brief");
  console.out << bench.machine();
  std::vector<Result> results;
  for (const Job& job : jobs) {
    console.out.flush();
    {
      workloads::ProgressBar progress(console.terminal());
      progress.show(results.size(), jobs.size(), title_of(job));
      std::vector<Measurement> measurements = bench.measure(job);
      if (!job.reference_exe.empty()) run_reference_exe(job, measurements);
      results.push_back(judge(job, measurements));
    }
    if (baseline) hold_against(*baseline, results.back());
    if (!is_brief) print_block(console.out, results.back(), in_colour);
  }
  is_brief ? print_overview(console.out, Overview(records_of(results)), in_colour)
           : print_summary(console.out, results);
  bench.save(results);
  const bool too_slow = arguments.has("--strict") && has_row(results, Verdict::slow);
  return too_slow || has_row(results, Verdict::failed) ? ExitStatus::failed : ExitStatus::fine;
}

}  // namespace

Subcommand run_command(const workloads::Registry& registry) {
  std::vector<workloads::Option> options = selection_flags(registry);
  for (const workloads::Option& flag : Bench::flags()) options.push_back(flag);
  options.push_back({"--baseline", "Judge the rows against those of this file, which --json wrote"});
  options.push_back(
      {"--reference-exe", "Take the scheduler tests' references from this program, called as PATH -n THREADS TEST"});
  options.push_back({.names = "--brief", .help = "Print only a line for each test, at the end", .is_flag = true});
  options.push_back({.names = "--strict", .help = "Exit with status 1 for a NOT OK row too", .is_flag = true});
  return {.name = "run",
          .summary = "Check and time tests beside their references",
          .example = "weft run 'scan*' saxpy --runtime sleep --size 2^24-3 --json results.json",
          .options = options,
          .operands = workloads::Option{"tests", "Names or globs, from 'weft list'. Default: all"},
          .files = list_run_files,
          .action = [&registry](const Invocation& invocation) { return run(registry, invocation); }};
}

}  // namespace weft::harness

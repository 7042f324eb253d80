#include "commands/commands.hpp"
#include "files/output_file.hpp"
#include "interface/errors.hpp"
#include "page/page.hpp"

namespace weft::harness {
namespace {

ExitStatus report(const Invocation& invocation) {
  if (invocation.operands.empty()) {
    throw workloads::InputError("report needs a file that --json wrote; see 'weft report --help'");
  }
  workloads::OutputFile page(invocation.arguments.text("--output"));
  std::vector<SavedRun> runs;
  runs.reserve(invocation.operands.size());
  for (const std::string& path : invocation.operands) runs.push_back(read_saved_run(path));
  page.write(page_of(runs));
  page.commit();
  return ExitStatus::fine;
}

}  // namespace

Subcommand report_command() {
  return {.name = "report",
          .summary = "Turn saved runs and sweeps into one HTML page with tables, speed-up bars and plots",
          .example = "weft report results.json sweep.json -o report.html",
          .options = {{.names = "-o,--output", .help = "The page, or - for standard output", .is_required = true}},
          .operands = workloads::Option{"results", "Files that --json wrote"},
          .files = workloads::inputs_and_output({}),
          .reads_operands = true,
          .action = report};
}

}  // namespace weft::harness

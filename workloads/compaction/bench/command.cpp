#include "compaction/bench/command.hpp"

#include "compaction/bench/launches.hpp"

#include <weft/workloads/compact.hpp>

namespace weft::workloads::compaction {
namespace {

std::size_t select_on_cpu(Context& context, FileJob& job) {
  TaskSystem& tasks = context.tasks;
  const kernels::Selection selection = job.between(job.input.bytes().data(), job.output.bytes().data());
  const std::size_t place_count = job.is_by_scan ? selection.candidates() : 0;
  require_memory(place_count, sizeof(std::uint64_t));
  std::vector<std::uint64_t> places(place_count);
  std::size_t count = 0;
  launch_and_sync(tasks, [&] {
    if (job.is_by_scan) return launch_steps(tasks, selection, places, count);
    return detail::launch_selection(tasks, selection, count, {}, std::source_location::current());
  });
  return count;
}

}  // namespace

Command select_command(Rule rule, const std::string& name, const std::string& what) {
  return {
      .name = name,
      .summary = "Write " + what,
      .example = "weft " + name + " --input values.txt -o picked.txt",
      .options = scan::vector_options({{"--algorithm", "tuned, or scan (flag, scan and scatter)", "tuned"}}),
      .files = inputs_and_output({"--input"}),
      .prefers_cpu = [](const Arguments&) { return true; },  // The CPU is done before a copy would be.
      .cpu = command_running(rule, select_on_cpu),
  };
}

}  // namespace weft::workloads::compaction

#include "scan/bench/command.hpp"
#include "scan/bench/cpu_scan.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"

namespace weft::workloads::scan {
namespace {

template <class T>
void scan_on_cpu(TaskSystem& tasks, Method method, kernels::ScanKind kind, std::span<T> values) {
  if (method == Method::tuned) {
    return tasks.wait(detail::launch_scan<T>(tasks, values, values, kind, {}, std::source_location::current()));
  }
  require_memory(values.size(), (method == Method::naive ? 2 : 1) * sizeof(T));
  const std::vector<T> input(values.begin(), values.end());
  std::vector<T> spare(method == Method::naive ? values.size() : 0);
  launch_and_sync(tasks, [&] {
    Launch last;
    for (const auto& pass : plan_passes<T>(method, kind, input, values, spare)) last = launch_pass(tasks, pass, last);
  });
}

}  // namespace

Command scan_command() {
  return {.name = "scan",
          .summary = "Write the prefix sums of a vector",
          .example = "weft scan --input counts.txt -o offsets.npy",
          .options = vector_options(
              {inclusive_option(), {"--algorithm", "tuned, work-efficient, naive or doubling", "tuned"}}),
          .files = inputs_and_output({"--input"}),
          .prefers_cpu = [](const Arguments&) { return true; },  // The CPU is done before a copy would be.
          .cpu =
              [](const Arguments& arguments, Context& context, std::ostream&) {
                return run_command(arguments, [&](Method method, kernels::ScanKind kind, auto values) {
                  scan_on_cpu(context.tasks, method, kind, values);
                });
              }};
}

}  // namespace weft::workloads::scan

#include "compaction/bench/command.hpp"
#include "compaction/bench/cpu_benchmark.hpp"
#include "interface/registry.hpp"
#include "scan/bench/options.hpp"

namespace weft::workloads::compaction {
namespace {

constexpr std::uint64_t million = 1'000'000;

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

void add(Registry& registry, Rule rule, const std::string& name, const std::string& what) {
  Test test{.name = name,
            .summary = "Picks " + what,
            .size_unit = "elements",
            .takes_fill = true,
            .options = {scan::block_size_option()}};
  test.cpu = test.cuda = {.algorithms = {{.name = "tuned"}, {.name = "scan", .is_textbook = true}},
                          .sizes = {million, 10 * million, 20 * million, 40 * million},
                          .quick_sizes = {million}};
  test.cuda.sizes.push_back(std::uint64_t{1} << 28);
  test.cpu.make = [rule](const Case& input, Context&) {
    static_cast<void>(scan::block_size_of(input.arguments));  // A bad value is refused without a GPU too.
    return std::make_unique<CpuBenchmark>(input, rule);
  };
  registry.tests.push_back(std::move(test));

  registry.commands.push_back({
      .name = name,
      .summary = "Write " + what,
      .example = "weft " + name + " --input values.txt -o picked.txt",
      .options = scan::vector_options({{"--algorithm", "tuned, or scan (flag, scan and scatter)", "tuned"}}),
      .files = inputs_and_output({"--input"}),
      .prefers_cpu = [](const Arguments&) { return true; },  // The CPU is done before a copy would be.
      .cpu = command_running(rule, select_on_cpu),
  });
}

}  // namespace

void add_to(Registry& registry) {
  add(registry, Rule::non_zeros, "compact", "the elements that are not zero, in order");
  add(registry, Rule::repeats, "repeats", "the index of every element that equals the next");
}

}  // namespace weft::workloads::compaction

#include "interface/registry.hpp"
#include "scan/bench/benchmark.hpp"
#include "scan/bench/command.hpp"
#include "scan/bench/cpu_scan.hpp"
#include "support/free_memory.hpp"

namespace weft::workloads::scan {
namespace {

constexpr std::uint64_t million = 1'000'000;

Test described(std::string name, std::string summary, Rival rival) {
  Test test{.name = std::move(name),
            .summary = std::move(summary),
            .size_unit = "elements",
            .types = {"int32", "int64", "float"},
            .takes_fill = true,
            .options = {inclusive_option(), block_size_option()}};
  Path path{.sizes = {million, 10 * million, 20 * million, 40 * million}, .quick_sizes = {million}};
  if (rival == Rival::library) path.algorithms.push_back({.name = "tuned"});
  for (const char* textbook : {"work-efficient", "naive", "doubling"}) {
    path.algorithms.push_back({.name = textbook, .is_textbook = true});
  }
  test.cpu = test.cuda = path;
  test.cuda.sizes.push_back(std::uint64_t{1} << 28);
  test.cpu.make = [rival](const Case& input, Context& context) { return make_cpu_benchmark(input, rival, context); };
  return test;
}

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

Command described_command() {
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

}  // namespace

Setup::Setup(const Case& input, Rival stands_beside)
    : size(input.size),
      threads(input.threads),
      method(method_named(input.algorithm)),
      kind(kind_of(input.arguments)),
      recipe{.is_ones = input.fill == Fill::ones, .seed = input.seed},
      rival(stands_beside),
      block_size(block_size_of(input.arguments)) {}

void add_to(Registry& registry) {
  Test one_pass = described("scan", "Prefix sums in one pass over memory", Rival::library);
  one_pass.cpu.quick_sizes = {4 * million};
  registry.tests.push_back(std::move(one_pass));

  registry.tests.push_back(
      described("scan_passes", "Textbook prefix sums, with a launch for each pass", Rival::same_passes));

  Test host = described("scan_host", "Prefix sums of pageable host memory, streamed through the GPU", Rival::library);
  host.options = {inclusive_option()};
  host.cpu = {};
  host.cuda = {
      .algorithms = {{"tuned"}}, .sizes = {40 * million, std::uint64_t{1} << 28}, .quick_sizes = {4 * million}};
  registry.tests.push_back(std::move(host));

  registry.commands.push_back(described_command());
}

}  // namespace weft::workloads::scan

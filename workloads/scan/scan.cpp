#include "interface/registry.hpp"
#include "scan/benchmark.hpp"

namespace weft::workloads::scan {
namespace {

constexpr std::uint64_t million = 1'000'000;

Method method_named(const std::string& name) {
  if (name == "tuned") return Method::tuned;
  if (name == "naive") return Method::naive;
  if (name == "doubling") return Method::doubling;
  if (name == "work-efficient") return Method::work_efficient;
  throw InputError("scan has no algorithm '" + name + "'");
}

Test described(std::string name, std::string summary, Rival rival) {
  Test test{.name = std::move(name),
            .summary = std::move(summary),
            .size_unit = "elements",
            .types = {"int32", "int64", "float"},
            .takes_fill = true,
            .options = {{.names = "--inclusive", .help = "Count each element in its own prefix sum", .is_flag = true}}};
  Path path{.sizes = {million, 10 * million, 20 * million, 40 * million}, .quick_sizes = {million}};
  if (rival == Rival::library) path.algorithms.push_back({.name = "tuned"});
  for (const char* textbook : {"work-efficient", "naive", "doubling"}) {
    path.algorithms.push_back({.name = textbook, .is_textbook = true});
  }
  test.cpu = test.cuda = path;
  test.cpu.make = [rival](const Case& input, Context& context) { return make_cpu_benchmark(input, rival, context); };
  return test;
}

}  // namespace

Setup::Setup(const Case& input, Rival stands_beside)
    : size(input.size),
      threads(input.threads),
      method(method_named(input.algorithm)),
      kind(input.arguments.has("--inclusive") ? kernels::ScanKind::inclusive : kernels::ScanKind::exclusive),
      recipe{.is_ones = input.fill == Fill::ones, .seed = input.seed},
      rival(stands_beside) {}

void add_to(Registry& registry) {
  Test one_pass = described("scan", "Prefix sums in one pass over memory", Rival::library);
  one_pass.cpu.quick_sizes = {4 * million};
  one_pass.cuda.sizes.push_back(std::uint64_t{1} << 28);
  registry.tests.push_back(std::move(one_pass));

  Test passes = described("scan_passes", "Textbook prefix sums, with a launch for each pass", Rival::same_passes);
  passes.cpu.sizes = {million, 10 * million};
  registry.tests.push_back(std::move(passes));
}

}  // namespace weft::workloads::scan

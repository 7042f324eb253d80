#include "interface/chosen.hpp"
#include "scan/bench/options.hpp"
#include "sort/bench/benchmark.hpp"
#include "sort/bench/command.hpp"
#include "sort/bench/cpu_references.hpp"
#include "sort/cpu_sort.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <numeric>

namespace weft::workloads::sorting {
namespace {

Parts on_cpu(Fixture& fixture, unsigned key_bits) {
  const Setup setup(fixture.wanted, key_bits);
  // Input, output, scratch, and the split's flags and the reference's two copies.
  require_memory(setup.size, (setup.value_count == 0 ? 6 : 11) * sizeof(std::uint32_t));
  const kernels::SortJob job = setup.job_in(fixture.array<std::uint32_t>(setup.words()));
  for (std::size_t i = 0; i < setup.size; ++i) Setup::writable(job.keys)[i] = setup.recipe.key(i);
  std::iota(Setup::writable(job.values).begin(), Setup::writable(job.values).end(), 0U);
  for (const auto written : {job.sorted_keys, job.sorted_values}) fixture.add_output(std::as_writable_bytes(written));

  const auto plan = [=](std::size_t threads) {
    return setup.is_split ? kernels::plan_split_sort(job, threads) : kernels::plan_sort(job, threads);
  };
  const std::size_t threads = fixture.wanted.threads;
  const Scratch scratch = host_scratch(plan(threads).scratch_bytes);  // Fewer threads never need more.
  const auto launch = [=](Context& context) {
    return launch_plan(context.tasks, job, plan(context.tasks.variant() == Variant::serial ? 1 : threads), scratch, {});
  };
  const auto check = [=](Context&) {
    Findings findings;
    for (std::size_t i = 0; i < setup.size; ++i) findings.examine(job, i);
    return fault_in(findings);
  };
  const auto on_peer = [=](const CpuPeer& peer) -> std::vector<Reference> {
    return {
        {peer.is_serial() ? "std::sort" : peer.with("parallel_sort"), [=] { return Sample{peer_sort_ms(peer, job)}; }}};
  };
  return {.run = timed_launch(launch), .check = check, .on_peer = on_peer, .work = setup.work()};
}

kernels::KeyType type_of_keys(const std::string& name) {
  using enum kernels::KeyType;
  return chosen<kernels::KeyType>("--type", name.empty() ? "uint32" : name,
                                  {{"uint32", uint32}, {"int32", int32}, {"float", float32}});
}

Test described(std::string name, std::string summary, unsigned key_bits) {
  Test test{.name = std::move(name),
            .summary = std::move(summary),
            .size_unit = "keys",
            .takes_fill = true,
            .options = {{.names = "--pairs", .help = "Sort a 32-bit value along with each key", .is_flag = true},
                        scan::block_size_option()}};
  const std::vector<Algorithm> algorithms{{.name = "tuned"}, {.name = "split", .is_textbook = true}};
  test.cpu = {.algorithms = algorithms, .sizes = {1 << 24}, .quick_sizes = {1 << 17}};
  test.cuda = {.algorithms = algorithms, .sizes = {1'000'000, 40'000'000, 1 << 28}, .quick_sizes = {1 << 22}};
  test.cpu.make = maker(on_cpu, key_bits);
  return test;
}

}  // namespace

Setup::Setup(const Case& input, unsigned key_bits)
    : size(input.size),
      value_count(input.arguments.has("--pairs") ? size : 0),
      is_split(names_split(input.algorithm)),
      block_size(scan::block_size_of(input.arguments)),
      recipe{type_of_keys(input.type), key_bits, input.fill == Fill::ones, input.seed} {
  if (size > UINT32_MAX && (is_split || value_count != 0)) {
    throw Unavailable("split and --pairs take fewer than 2^32 keys");
  }
  if (size >> 48 != 0) throw Unavailable("no memory holds " + std::to_string(size) + " keys");
}

Fault fault_in(const Findings& findings) {
  if (findings.first_misplaced != Findings::none) {
    return "element " + std::to_string(findings.first_misplaced) + " is out of place";
  }
  if (findings.hash_difference != 0) return "the keys are in order, but they are not the input's";
  return std::nullopt;
}

void add_to(Registry& registry) {
  Test wide = described("sort", "Radix sort of uniform 32-bit keys", 32);
  wide.types = {"uint32", "int32", "float"};
  registry.tests.push_back(std::move(wide));
  registry.tests.push_back(described("sort_narrow", "Sort of keys known to be below 2^15", narrow_bits));
  registry.commands.push_back(sort_command());
}

}  // namespace weft::workloads::sorting

#include "interface/registry.hpp"
#include "scan/bench/options.hpp"
#include "sort/bench/benchmark.hpp"
#include "sort/bench/command.hpp"
#include "sort/bench/cpu_references.hpp"
#include "sort/cpu_sort.hpp"
#include "support/benchmark_parts.hpp"
#include "support/free_memory.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <numeric>

namespace weft::workloads::sorting {
namespace {

class CpuBenchmark final : public Benchmark {
 public:
  explicit CpuBenchmark(const Setup& setup) : setup_(setup) {
    // Input, output, scratch, and the split's flags and the reference's two copies.
    require_memory(setup.size, (setup.value_count == 0 ? 6 : 11) * sizeof(std::uint32_t));
    memory_.resize(setup.words());
    job_ = setup.job_in(memory_);
    const std::span<std::uint32_t> keys = Setup::writable(job_.keys);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = setup.recipe.key(i);
    const std::span<std::uint32_t> values = Setup::writable(job_.values);
    std::iota(values.begin(), values.end(), 0U);
    scratch_ = host_scratch(plan(setup.threads).scratch_bytes);
  }

  void poison(Context& /*context*/) override {
    for (const auto written : {job_.sorted_keys, job_.sorted_values}) {
      std::ranges::fill(std::as_writable_bytes(written), std::byte{poison_byte});
    }
  }

  Sample run(Context& context) override {
    TaskSystem& tasks = context.tasks;
    const std::size_t threads = threads_under(tasks.variant());
    return time_launch(tasks, [&] { return launch_plan(tasks, job_, plan(threads), scratch_, {}); });
  }

  std::optional<std::string> check(Context& /*context*/) override {
    Findings findings;
    for (std::size_t i = 0; i < setup_.size; ++i) findings.examine(job_, i);
    return fault_in(findings);
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, setup_.threads);
    const std::string name = variant == Variant::serial ? "std::sort" : peer.with("parallel_sort");
    return {{name, [this, peer, variant] { return Sample{.ms = peer_sort_ms(peer, threads_under(variant), job_)}; }}};
  }

  [[nodiscard]] Work work() const override { return setup_.work(); }

 private:
  [[nodiscard]] std::size_t threads_under(Variant variant) const {
    return variant == Variant::serial ? 1 : setup_.threads;
  }

  /// Fewer threads never need more scratch.
  [[nodiscard]] kernels::SortPlan plan(std::size_t threads) const {
    return setup_.is_split ? kernels::plan_split_sort(job_, threads) : kernels::plan_sort(job_, threads);
  }

  Setup setup_;
  std::vector<std::uint32_t> memory_;
  kernels::SortJob job_;
  Scratch scratch_;
};

kernels::KeyType type_of_keys(const std::string& name) {
  if (name.empty() || name == "uint32") return kernels::KeyType::uint32;
  if (name == "int32") return kernels::KeyType::int32;
  if (name == "float") return kernels::KeyType::float32;
  throw InputError("sort has no type '" + name + "'");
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
  test.cpu.make = [key_bits](const Case& input, Context&) {
    return std::make_unique<CpuBenchmark>(Setup(input, key_bits));
  };
  return test;
}

}  // namespace

Setup::Setup(const Case& input, unsigned key_bits)
    : size(input.size),
      value_count(input.arguments.has("--pairs") ? size : 0),
      threads(input.threads),
      is_split(names_split(input.algorithm)),
      block_size(scan::block_size_of(input.arguments)),
      recipe{type_of_keys(input.type), key_bits, input.fill == Fill::ones, input.seed} {
  if (size > UINT32_MAX && (is_split || value_count != 0)) {
    throw Unavailable("split and --pairs take fewer than 2^32 keys");
  }
  if (size >> 48 != 0) throw Unavailable("no memory holds " + std::to_string(size) + " keys");
}

std::optional<std::string> fault_in(const Findings& findings) {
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

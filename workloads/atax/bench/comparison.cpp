#include "atax/bench/benchmarks.hpp"
#include "atax/bench/problem.hpp"
#include "files/array.hpp"
#include "interface/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace weft::workloads::atax_workload {
namespace {

constexpr std::array<std::string_view, 5> sides{"serial", "OpenMP", "oneTBB", "weft CPU", "weft CUDA"};
enum Side : std::uint8_t { serial_side, openmp_side, tbb_side, cpu_side, cuda_side };

constexpr std::size_t least_runs = 3;
constexpr std::size_t most_runs = 101;
constexpr double budget_ms = 200;
/// OpenMP's and oneTBB's threads spin after their work, which must not fall into the next side's time.
constexpr std::chrono::milliseconds settling{40};

struct Times {
  double init_ms = 0;
  double kernel_ms = 0;
};

double detail_or_ms(const Sample& sample, std::string_view name) {
  const auto found = std::ranges::find_if(sample.details, [&](const auto& detail) { return detail.first == name; });
  return found == sample.details.end() ? sample.ms : found->second;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// One dataset's line of the table.
class Line {
 public:
  Line(const Dataset& dataset, std::vector<std::string>& faults) : dataset_(dataset), faults_(faults) {}

  /// The first run is checked, and is the warm-up.
  void measure(Side side, Benchmark& benchmark, Context& context, const std::function<Sample()>& run) {
    benchmark.poison(context);
    static_cast<void>(run());
    if (const auto fault = benchmark.check(context)) {
      has_failed_[side] = true;
      faults_.push_back(fmt::format("{} is wrong on {}: {}", sides[side], dataset_.name, *fault));
      return;
    }
    std::vector<double> init;
    std::vector<double> kernel;
    for (double spent = 0; init.size() < least_runs || (init.size() < most_runs && spent < budget_ms);) {
      const Sample sample = run();
      spent += init.emplace_back(detail_or_ms(sample, init_detail));
      spent += kernel.emplace_back(detail_or_ms(sample, wall_detail));
    }
    times_[side] = {median(init), median(kernel)};
  }

  void measure_cpu(Benchmark& benchmark, Context& context) {
    measure(serial_side, benchmark, context, benchmark.references(Variant::serial).front().run);
    measure(cpu_side, benchmark, context, [&] { return benchmark.run(context); });
    for (const Reference& reference : benchmark.references(Variant::sleep)) {
      measure(reference.name == openmp_reference ? openmp_side : tbb_side, benchmark, context, reference.run);
      std::this_thread::sleep_for(settling);
    }
  }

  [[nodiscard]] std::string text() const {
    std::string line = fmt::format("{:<10} {:>5}", dataset_.name, dataset_.side);
    std::string_view fastest = "-";
    double least_ms = 0;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const std::optional<Times>& times = times_[side];
      if (!times) {
        line += fmt::format("  {0:>8} {0:>8}", has_failed_[side] ? "FAILED" : "-");
        continue;
      }
      line += fmt::format("  {:>8.4f} {:>8.4f}", times->init_ms, times->kernel_ms);
      if (fastest == "-" || times->kernel_ms < least_ms) {
        fastest = sides[side];
        least_ms = times->kernel_ms;
      }
    }
    return fmt::format("{}  {}\n", line, fastest);
  }

 private:
  const Dataset& dataset_;
  std::vector<std::string>& faults_;
  std::array<std::optional<Times>, sides.size()> times_;
  std::array<bool, sides.size()> has_failed_{};
};

std::string heading(const Case& wanted) {
  std::string names = fmt::format("{:16}", "");
  std::string parts = fmt::format("{:<10} {:>5}", "dataset", "side");
  for (const std::string_view side : sides) {
    names += fmt::format("  {:>17}", side);
    parts += fmt::format("  {:>8} {:>8}", "init", "kernel");
  }
  return fmt::format("ATAX ({}, {}) on {} threads: median ms by the host's clock\n\n{}\n{}  fastest kernel\n",
                     wanted.algorithm, wanted.type, wanted.threads, names, parts);
}

}  // namespace

bool compare(const Arguments& arguments, Context& context, const MakeBenchmark& make_cuda, std::ostream& out) {
  const Dataset& last = arguments.has("--up-to") ? dataset_of(arguments, "--up-to") : datasets.back();
  const ElementType type = wanted_type(arguments).value_or(ElementType::float32);
  if (!is_floating(type)) throw InputError("--type must be float or double, not " + arguments.text("--type"));
  if (context.tasks.variant() == Variant::spin) {
    throw InputError("--compare cannot use --runtime spin, whose idle threads would slow the other sides");
  }
  Case wanted{.algorithm = arguments.text("--algorithm"),
              .type = std::string(type_name(type)),
              .threads = context.tasks.threads()};

  out << heading(wanted) << std::flush;
  std::vector<std::string> faults;
  for (const Dataset& dataset : std::span(datasets.data(), &last + 1)) {
    wanted.arguments.set("--dataset", std::string(dataset.name));
    Line line(dataset, faults);
    line.measure_cpu(*cpu_maker()(wanted, context), context);
    if (make_cuda) {
      const std::unique_ptr<Benchmark> benchmark = make_cuda(wanted, context);
      line.measure(cuda_side, *benchmark, context, [&] { return benchmark->run(context); });
    }
    out << line.text() << std::flush;
  }
  out << "\nEach side fills the memory that it computes in, so no time includes a copy to the GPU.\n";
  for (const std::string& fault : faults) out << fault << '\n';
  return faults.empty();
}

}  // namespace weft::workloads::atax_workload

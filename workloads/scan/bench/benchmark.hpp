#pragma once

// What the CPU's and CUDA's benchmarks share.

#include "interface/benchmark.hpp"
#include "interface/errors.hpp"
#include "scan/bench/options.hpp"
#include "scan/bench/passes.hpp"
#include "scan/bench/problem.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/kernels/detail/scan_pass.hpp>
#include <weft/kernels/detail/scan_rules.hpp>

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft::workloads::scan {

/// What a test's rows stand beside.
enum class Rival : std::uint8_t {
  library,      ///< The best scan of the peer library.
  same_passes,  ///< The row's own passes, run by hand.
};

/// A Case in the scan's own terms.
struct Setup {
  /// Throws InputError for an unknown algorithm.
  Setup(const Case& input, Rival stands_beside);

  std::size_t size;
  std::size_t threads;
  Method method;
  kernels::ScanKind kind;
  InputRecipe recipe;
  Rival rival;
  unsigned block_size;

  [[nodiscard]] std::size_t spare_size() const { return method == Method::naive ? size : 0; }
};

template <class T>
class ScanBenchmark : public Benchmark {
 public:
  [[nodiscard]] Sample run(Context& context) final {
    roundings_ = passes_.empty() ? kernels::scan_roundings : passes_.size();
    Sample sample;
    launch_and_sync(context.tasks, [&] { sample.ms = launches_ms(context); });
    return sample;
  }

  [[nodiscard]] std::optional<std::string> check(Context& context) final {
    const Mismatch<T> wrong = find_mismatch(context, {setup_.kind, worst_relative_error(roundings_, setup_.size)});
    if (wrong.index == no_mismatch) return std::nullopt;
    return fmt::format("element {} is {}, not {}", wrong.index, wrong.found, wrong.expected);
  }

  [[nodiscard]] Work work() const final { return {.bytes = 2.0 * sizeof(T) * static_cast<double>(setup_.size)}; }

 protected:
  explicit ScanBenchmark(const Setup& setup) : setup_(setup) {}

  [[nodiscard]] virtual double launches_ms(Context& context) = 0;
  [[nodiscard]] virtual Mismatch<T> find_mismatch(Context& context, Criterion criterion) = 0;

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const std::vector<kernels::ScanPass<T>>& passes() const { return passes_; }
  void plan(std::span<const T> input, std::span<T> output, std::span<T> spare) {
    passes_ = plan_passes(setup_.method, setup_.kind, input, output, spare);
  }

  /// A reference that writes the output in the time that `ms()` returns. A library may add floats in one long chain.
  [[nodiscard]] Reference reference(const std::string& name, std::function<double()> ms) {
    return {.name = name, .run = [this, ms = std::move(ms)] {
              roundings_ = setup_.rival == Rival::library ? setup_.size : passes_.size();
              return Sample{.ms = ms()};
            }};
  }

 private:
  Setup setup_;
  std::vector<kernels::ScanPass<T>> passes_;
  std::size_t roundings_ = 0;  ///< The most that whatever last wrote the output puts a float through.
};

/// Makes `Typed<T>(setup, context)` for the Case's type. Wrapping sums have the same bits with or without a sign.
template <template <class> class Typed>
std::unique_ptr<Benchmark> make_typed(const Case& input, Rival rival, Context& context) {
  const Setup setup(input, rival);
  if (input.type == "int32") return std::make_unique<Typed<std::uint32_t>>(setup, context);
  if (input.type == "int64") return std::make_unique<Typed<std::uint64_t>>(setup, context);
  if (input.type == "float") return std::make_unique<Typed<float>>(setup, context);
  throw InputError("scan has no type '" + input.type + "'");
}

[[nodiscard]] std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& input, Rival rival, Context& context);

}  // namespace weft::workloads::scan

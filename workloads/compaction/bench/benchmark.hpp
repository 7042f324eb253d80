#pragma once

// What the CPU's and CUDA's benchmarks share.

#include "compaction/bench/problem.hpp"
#include "interface/benchmark.hpp"
#include "interface/errors.hpp"

#include <weft/kernels/compact.hpp>

#include <span>
#include <string>

namespace weft::workloads::compaction {

using Rule = kernels::Selection::Rule;

/// Whether `algorithm` is the textbook one. Throws InputError if it is neither.
inline bool goes_by_scan(const std::string& algorithm) {
  if (algorithm == "tuned" || algorithm == "scan") return algorithm == "scan";
  throw InputError("--algorithm must be tuned or scan, not '" + algorithm + "'");
}

class SelectBenchmark : public Benchmark {
 public:
  [[nodiscard]] Work work() const final {
    const double picked = problem_.recipe.is_ones ? 1 : problem_.picks_repeats ? 0.25 : 0.75;
    return {.bytes = (1 + picked) * sizeof(Element) * static_cast<double>(problem_.size)};
  }

 protected:
  static constexpr std::size_t poisoned_count = SIZE_MAX;

  SelectBenchmark(const Case& input, Rule rule)
      : problem_{rule == Rule::repeats, input.size, {.is_ones = input.fill == Fill::ones, .seed = input.seed}},
        is_by_scan_(goes_by_scan(input.algorithm)) {
    if (rule == Rule::repeats && input.size > UINT32_MAX) throw Unavailable("this test's indices are 32 bits wide");
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] bool is_by_scan() const { return is_by_scan_; }

  [[nodiscard]] kernels::Selection selection_of(std::span<const Element> input, std::span<Element> output) const {
    return problem_.picks_repeats ? kernels::Selection::repeats(input, output)
                                  : kernels::Selection::non_zeros(input, output);
  }

  /// What is wrong with a run that gave `count` results, given the checked parts in order.
  [[nodiscard]] static std::optional<std::string> verdict(std::size_t count, std::span<const CheckedPart> parts) {
    std::size_t expected = 0;
    for (const auto& [picked, wrong] : parts) {
      expected += picked;
      if (wrong.index == scan::no_mismatch) continue;
      return "result " + std::to_string(wrong.index) + " is " + std::to_string(wrong.found) + ", not " +
             std::to_string(wrong.expected);
    }
    if (count == expected) return std::nullopt;
    return "the count is " + std::to_string(count) + ", not " + std::to_string(expected);
  }

 private:
  Problem problem_;
  bool is_by_scan_;
};

}  // namespace weft::workloads::compaction

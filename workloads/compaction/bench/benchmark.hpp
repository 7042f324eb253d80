#pragma once

// What the CPU's and CUDA's benchmarks share.

#include "compaction/bench/problem.hpp"
#include "interface/chosen.hpp"
#include "support/fixture.hpp"

#include <weft/kernels/compact.hpp>

#include <fmt/format.h>

#include <span>
#include <string>

namespace weft::workloads::compaction {

using Rule = kernels::Selection::Rule;

/// Whether `algorithm` is the textbook one. Throws InputError if it is neither.
inline bool goes_by_scan(const std::string& algorithm) {
  return chosen<bool>("--algorithm", algorithm, {{"tuned", false}, {"scan", true}});
}

inline Problem problem_of(const Case& wanted, Rule rule) {
  if (rule == Rule::repeats && wanted.size > UINT32_MAX) throw Unavailable("this test's indices are 32 bits wide");
  return {rule == Rule::repeats, wanted.size, {.is_ones = wanted.fill == Fill::ones, .seed = wanted.seed}};
}

inline Work work_of(const Problem& problem) {
  const double picked = problem.recipe.is_ones ? 1 : problem.picks_repeats ? 0.25 : 0.75;
  return {.bytes = (1 + picked) * sizeof(Element) * static_cast<double>(problem.size)};
}

inline kernels::Selection selection_of(Rule rule, std::span<const Element> input, std::span<Element> output) {
  return rule == Rule::repeats ? kernels::Selection::repeats(input, output)
                               : kernels::Selection::non_zeros(input, output);
}

/// What is wrong with a run that gave `count` results, given the checked parts in order.
inline Fault fault_in(std::size_t count, std::span<const CheckedPart> parts) {
  std::size_t expected = 0;
  for (const auto& [picked, wrong] : parts) {
    expected += picked;
    if (wrong.index == scan::no_mismatch) continue;
    return fmt::format("result {} is {}, not {}", wrong.index, wrong.found, wrong.expected);
  }
  return count == expected ? Fault() : fmt::format("the count is {}, not {}", count, expected);
}

}  // namespace weft::workloads::compaction

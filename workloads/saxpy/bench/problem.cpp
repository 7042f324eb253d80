#include "saxpy/bench/problem.hpp"

#include "interface/benchmark.hpp"
#include "interface/errors.hpp"

#include <array>
#include <cstdio>

namespace weft::workloads::axpy {

Problem problem_of(const Case& wanted) {
  constexpr std::uint64_t max_passes = 10'000;
  if (wanted.size > std::uint64_t{1} << 40) {
    throw InputError("--size must be at most 2^40 for saxpy, not " + std::to_string(wanted.size));
  }
  const Arguments& arguments = wanted.arguments;
  return {.size = wanted.size,
          .passes = arguments.has("--passes") ? arguments.whole("--passes", 1, max_passes) : 1,
          .block_threads =
              static_cast<unsigned>(arguments.has("--block-size") ? arguments.whole("--block-size", 16, 1024) : 1024),
          .seed = wanted.seed,
          .is_ones = wanted.fill == Fill::ones};
}

Work work_of(const Problem& problem) {
  const auto elements = static_cast<double>(problem.size * problem.passes);
  return {.bytes = 3 * sizeof(float) * elements, .flops = 2 * elements};
}

std::string describe_wrong_element(std::size_t index, float found, float expected) {
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "element %zu is %.9g, not %.9g", index, found, expected);
  return text.data();
}

}  // namespace weft::workloads::axpy

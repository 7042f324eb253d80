#include "benchmarks/patterns/loops.hpp"

#include "support/free_memory.hpp"
#include "support/seeded_value.hpp"

#include <algorithm>

namespace weft::workloads::patterns {

Loop::Loop(const Case& wanted, std::size_t row_count) : size(wanted.size), rows(row_count) {
  require_memory(size, 3 * rows * sizeof(std::uint32_t));  // The input, the output and what it should be.
  // Starting and ending a parallel loop takes about as long as this many elements.
  constexpr std::size_t fixed_cost = 40'000;
  const std::size_t elements_a_run = wanted.quick ? 2'000'000 : 200'000'000;
  repeats = std::max<std::size_t>(1, elements_a_run / (rows * size + fixed_cost));
  input.resize(rows * size);
  // Odd, so that every element changes the output.
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<std::uint32_t>(mixed(wanted.seed + i)) | 1;
}

}  // namespace weft::workloads::patterns

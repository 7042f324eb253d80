#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <vector>

namespace weft::testing {

/// Those that this CPU has.
inline std::vector<kernels::InstructionSet> instruction_sets() {
  using enum kernels::InstructionSet;
  if (kernels::best_instruction_set() == neon) return {sse2, neon};  // For `sse2` some kernels have plain loops.
  std::vector<kernels::InstructionSet> sets{sse2, sse4, avx2, avx512};
  std::erase_if(sets, [](kernels::InstructionSet set) { return set > kernels::best_instruction_set(); });
  return sets;
}

}  // namespace weft::testing

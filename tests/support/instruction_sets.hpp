#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <vector>

namespace weft::testing {

/// One for each vector width that this CPU has.
inline std::vector<kernels::InstructionSet> instruction_sets() {
  using enum kernels::InstructionSet;
  std::vector<kernels::InstructionSet> sets{sse2, avx2, avx512};
  std::erase_if(sets, [](kernels::InstructionSet set) { return set > kernels::best_instruction_set(); });
  return sets;
}

}  // namespace weft::testing

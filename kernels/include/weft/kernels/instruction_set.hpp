#pragma once

#include <cstdint>
#include <string_view>

namespace weft::kernels {

/// On x86-64 each includes those before it. AArch64 has `neon` alone, which stands in there for the others.
enum class InstructionSet : std::uint8_t { sse2, sse4, avx2, avx512, neon };

/// The widest that this processor runs.
[[nodiscard]] InstructionSet best_instruction_set() noexcept;
[[nodiscard]] std::string_view to_string(InstructionSet set) noexcept;

}  // namespace weft::kernels

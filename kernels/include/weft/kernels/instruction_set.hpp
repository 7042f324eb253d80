#pragma once

#include <cstdint>
#include <string_view>

namespace weft::kernels {

/// Each includes those before it.
enum class InstructionSet : std::uint8_t { sse2, sse4, avx2, avx512 };

/// The widest that this processor runs.
[[nodiscard]] InstructionSet best_instruction_set() noexcept;
[[nodiscard]] std::string_view to_string(InstructionSet set) noexcept;

/// What the vector kernels were compiled with, such as "ISPC 1.17.0", or that C++ intrinsics stand in.
[[nodiscard]] std::string_view vector_compiler() noexcept;

}  // namespace weft::kernels

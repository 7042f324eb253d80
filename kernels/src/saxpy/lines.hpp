#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

inline constexpr std::size_t floats_per_line = 16;

/// saxpy on whole cache lines of `result`, which starts on one. Streaming stores are left unfenced.
using SaxpyLines = void(float a, const float* x, const float* y, float* result, std::uint64_t lines, bool is_streaming);

/// From lines_ispc.cpp, or from lines_highway.cpp in a build without ISPC. `set` is not `sse2`.
[[nodiscard]] SaxpyLines* saxpy_lines_for(InstructionSet set) noexcept;

}  // namespace weft::kernels

#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

inline constexpr std::size_t floats_per_line = 16;

/// saxpy on whole cache lines of `result`, which starts on one. Streaming stores are left unfenced.
using SaxpyLines = void(float a, const float* x, const float* y, float* result, std::uint64_t lines, bool is_streaming);

// From lines.ispc, or from lines_intrinsics.cpp in a build without ISPC.
extern "C" SaxpyLines weft_saxpy_lines_sse4, weft_saxpy_lines_avx2, weft_saxpy_lines_avx512;

}  // namespace weft::kernels

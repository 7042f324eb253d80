// Stands in for lines.ispc in a build without ISPC.

#include "saxpy/lines.hpp"
#include "simd/targets.hpp"

#include <weft/kernels/instruction_set.hpp>

#include <immintrin.h>

namespace weft::kernels {

void weft_saxpy_lines_sse4(float a, const float* x, const float* y, float* result, std::uint64_t lines,
                           bool is_streaming) {
  for (std::uint64_t i = 0; i < lines * floats_per_line; i += 4) {
    const __m128 value = a * _mm_loadu_ps(x + i) + _mm_loadu_ps(y + i);
    is_streaming ? _mm_stream_ps(result + i, value) : _mm_store_ps(result + i, value);
  }
}

WEFT_TARGET_AVX2 void weft_saxpy_lines_avx2(float a, const float* x, const float* y, float* result, std::uint64_t lines,
                                            bool is_streaming) {
  for (std::uint64_t i = 0; i < lines * floats_per_line; i += 8) {
    const __m256 value = a * _mm256_loadu_ps(x + i) + _mm256_loadu_ps(y + i);
    is_streaming ? _mm256_stream_ps(result + i, value) : _mm256_store_ps(result + i, value);
  }
}

WEFT_TARGET_AVX512 void weft_saxpy_lines_avx512(float a, const float* x, const float* y, float* result,
                                                std::uint64_t lines, bool is_streaming) {
  for (std::uint64_t i = 0; i < lines * floats_per_line; i += 16) {
    const __m512 value = a * _mm512_loadu_ps(x + i) + _mm512_loadu_ps(y + i);
    is_streaming ? _mm512_stream_ps(result + i, value) : _mm512_store_ps(result + i, value);
  }
}

}  // namespace weft::kernels

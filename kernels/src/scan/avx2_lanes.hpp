#pragma once

#include "simd/targets.hpp"

#include <weft/kernels/instruction_set.hpp>

#include <immintrin.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::kernels {

/// Sums across the lanes of one AVX2 register that holds elements of T.
template <class T>
struct Avx2Lanes {
  static constexpr std::size_t count = sizeof(__m256i) / sizeof(T);
  static constexpr bool is_wide = sizeof(T) == 8;

  WEFT_TARGET_AVX2 static __m256i load(const T* from) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  }

  WEFT_TARGET_AVX2 static __m256i all(T value) {
    if constexpr (is_wide) {
      return _mm256_set1_epi64x(std::bit_cast<std::int64_t>(value));
    } else {
      return _mm256_set1_epi32(std::bit_cast<std::int32_t>(value));
    }
  }

  WEFT_TARGET_AVX2 static T first(__m256i lanes) {
    if constexpr (is_wide) {
      return std::bit_cast<T>(_mm_cvtsi128_si64(_mm256_castsi256_si128(lanes)));
    } else {
      return std::bit_cast<T>(_mm_cvtsi128_si32(_mm256_castsi256_si128(lanes)));
    }
  }

  /// The last lane's value in every lane.
  WEFT_TARGET_AVX2 static __m256i all_last(__m256i lanes) {
    return is_wide ? _mm256_permute4x64_epi64(lanes, 0xFF) : _mm256_permutevar8x32_epi32(lanes, _mm256_set1_epi32(7));
  }

  WEFT_TARGET_AVX2 static __m256i add(__m256i a, __m256i b) {
    if constexpr (std::is_same_v<T, double>) {
      return _mm256_castpd_si256(_mm256_add_pd(_mm256_castsi256_pd(a), _mm256_castsi256_pd(b)));
    } else if constexpr (std::is_same_v<T, float>) {
      return _mm256_castps_si256(_mm256_add_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b)));
    } else {
      return is_wide ? _mm256_add_epi64(a, b) : _mm256_add_epi32(a, b);
    }
  }

  /// Scans each half of the register, then adds the lower half's total to the upper half.
  WEFT_TARGET_AVX2 static __m256i inclusive(__m256i lanes) {
    if constexpr (!is_wide) lanes = add(lanes, _mm256_slli_si256(lanes, 4));
    lanes = add(lanes, _mm256_slli_si256(lanes, 8));
    const __m256i half_totals = _mm256_shuffle_epi32(lanes, is_wide ? 0xEE : 0xFF);
    return add(lanes, _mm256_permute2x128_si256(half_totals, half_totals, 0x08));
  }

  /// From `sums`, the inclusive scan of `lanes`. Subtracting is cheaper than moving, but would lose a float's digits.
  WEFT_TARGET_AVX2 static __m256i exclusive(__m256i sums, __m256i lanes) {
    if constexpr (std::is_same_v<T, double>) {
      return _mm256_blend_epi32(_mm256_permute4x64_epi64(sums, 0x90), _mm256_setzero_si256(), 3);
    } else if constexpr (std::is_same_v<T, float>) {
      const __m256i moved = _mm256_permutevar8x32_epi32(sums, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
      return _mm256_blend_epi32(moved, _mm256_setzero_si256(), 1);
    } else {
      return is_wide ? _mm256_sub_epi64(sums, lanes) : _mm256_sub_epi32(sums, lanes);
    }
  }
};

}  // namespace weft::kernels

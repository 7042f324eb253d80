#pragma once

// One loop for every instruction set, on the compiler's generic vectors. They are passed by reference, since their
// calling convention differs between the sets.

#include "simd/targets.hpp"

#include <weft/kernels/instruction_set.hpp>

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#define WEFT_INLINED __attribute__((always_inline))

namespace weft::kernels {

template <class T, std::size_t Bytes>
struct Vectors {
  static constexpr std::size_t lanes = Bytes / sizeof(T);
  using Vector [[gnu::vector_size(Bytes)]] = T;
  /// Through a pointer to this, a vector lies at any address.
  using Loose [[gnu::vector_size(Bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
  using Bits [[gnu::vector_size(Bytes), gnu::may_alias]] = long long;

  static const Loose* at(const T* first) { return reinterpret_cast<const Loose*>(first); }
  static Loose* at(T* first) { return reinterpret_cast<Loose*>(first); }

  /// vector[lane] = first[lane]. Written so, it would go through memory and stall the next read of the vector.
  WEFT_INLINED static void take_lane(Vector& vector, std::size_t lane, const T* first) {
    static constexpr std::array<unsigned char, 2 * Bytes> masks = [] {
      std::array<unsigned char, 2 * Bytes> bytes{};
      std::fill_n(bytes.begin() + Bytes - sizeof(T), sizeof(T), 0xff);
      return bytes;
    }();
    Bits mask;
    std::memcpy(&mask, masks.data() + (lanes - 1 - lane) * sizeof(T), Bytes);
    const Vector other = *at(first);
    vector =
        reinterpret_cast<Vector>((reinterpret_cast<Bits>(other) & mask) | (reinterpret_cast<Bits>(vector) & ~mask));
  }

  /// The sum of the lanes.
  WEFT_INLINED static T total(const Vector& vector) {
    if constexpr (lanes == 2) {
      return vector[0] + vector[1];
    } else {
      using Half = Vectors<T, Bytes / 2>;
      const Vector copy = vector;  // Lets the caller's stay in a register.
      const T* const first = reinterpret_cast<const T*>(&copy);
      const typename Half::Vector halves = *Half::at(first) + *Half::at(first + Half::lanes);
      return Half::total(halves);
    }
  }
};

// Stores past the cache, to an aligned address. `finish_streaming` orders them before later stores.
inline void stream_to(void* address, const __m128i& bits) { _mm_stream_si128(static_cast<__m128i*>(address), bits); }
WEFT_TARGET_AVX2 inline void stream_to(void* address, const __m256i& bits) {
  _mm256_stream_si256(static_cast<__m256i*>(address), bits);
}
WEFT_TARGET_AVX512 inline void stream_to(void* address, const __m512i& bits) {
  _mm512_stream_si512(static_cast<__m512i*>(address), bits);
}
inline void finish_streaming() { _mm_sfence(); }

template <class T, class Body>
[[gnu::flatten]] WEFT_TARGET_AVX512 void with_avx512(const Body& body) {
  body(Vectors<T, 64>{});
}
template <class T, class Body>
[[gnu::flatten]] WEFT_TARGET_AVX2 void with_avx2(const Body& body) {
  body(Vectors<T, 32>{});
}

/// Calls `body(Vectors<T, N>{})` for the widest vectors of `set`. Mark `body`, and what it hands the vectors to,
/// WEFT_INLINED, so that they are compiled for that set.
template <class T, class Body>
void with_vectors(InstructionSet set, const Body& body) {
  if (set == InstructionSet::avx512) return with_avx512<T>(body);
  if (set == InstructionSet::avx2) return with_avx2<T>(body);
  body(Vectors<T, 16>{});
}

}  // namespace weft::kernels

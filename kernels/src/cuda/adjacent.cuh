#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

/// Neighbouring elements that a thread loads or stores with one instruction.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Adjacent {
  T at[Count];
};

/// The most that one instruction takes.
template <class T>
inline constexpr int most_adjacent = 16 / sizeof(T);

/// Whether each row of `width` elements from `first` on consists of whole, aligned groups of `most_adjacent<T>`.
template <class T>
bool has_aligned_rows(const T* first, std::size_t width) {
  return reinterpret_cast<std::uintptr_t>(first) % 16 == 0 && width % most_adjacent<T> == 0;
}

template <int Count, class T>
__device__ Adjacent<T, Count> load_adjacent(const T* first) {
  return *reinterpret_cast<const Adjacent<T, Count>*>(first);
}

/// For memory that the kernel does not write, which lets the load move ahead of stores.
template <int Count, class T>
__device__ Adjacent<T, Count> read_adjacent(const T* first) {
  if constexpr (Count == 1) {
    return {__ldg(first)};
  } else {
    return __builtin_bit_cast(Adjacent<T, Count>, __ldg(reinterpret_cast<const int4*>(first)));
  }
}

/// The same past the first-level cache, which is left to what will be read again.
template <int Count, class T>
__device__ Adjacent<T, Count> read_adjacent_once(const T* first) {
  if constexpr (Count == 1) {
    return {__ldcg(first)};
  } else {
    return __builtin_bit_cast(Adjacent<T, Count>, __ldcg(reinterpret_cast<const int4*>(first)));
  }
}

template <int Count, class T>
__device__ void store_adjacent(T* first, const Adjacent<T, Count>& values) {
  *reinterpret_cast<Adjacent<T, Count>*>(first) = values;
}

}  // namespace weft::kernels

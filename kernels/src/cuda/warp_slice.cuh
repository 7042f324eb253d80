#pragma once

#include "cuda/async_copy.cuh"
#include "cuda/warp.cuh"

#include <cstdint>
#include <cstring>

namespace weft::kernels {

/// As many elements as a thread moves at once.
template <class T>
struct alignas(16) Vector {
  static constexpr int size = 16 / sizeof(T);
  T items[size];
};

/// One 16-byte store. Left to itself, the compiler splits some of an unrolled loop's into single elements.
template <class T>
__device__ void store_vector(T* global, const Vector<T>& vector) {
  uint4 bits;
  memcpy(&bits, &vector, sizeof(bits));
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(__cvta_generic_to_global(global)), "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w)
               : "memory");
}

/// A warp's consecutive share of an array: `Rows` rows, each a Vector for every lane. It may reach past either end of
/// the array, where it reads zeros and writes nothing.
template <class T, int Rows>
class WarpSlice {
 public:
  static constexpr int vectors = Rows * warp_lanes;
  static constexpr int size = vectors * Vector<T>::size;

  /// The slice that begins at index `first`, which may be negative, of an array of `count`.
  __device__ WarpSlice(std::int64_t first, std::int64_t count)
      : first_(first), begin_(clamped(-first)), end_(clamped(count - first)) {}

  __device__ bool is_whole() const { return begin_ == 0 && end_ == size; }
  /// The part that lies inside the array, counted from the slice's first element.
  __device__ int begin() const { return begin_; }
  __device__ int end() const { return end_; }

  /// Where this lane's vector of `row` stands among the slice's vectors.
  __device__ static int place(int row) { return row * warp_lanes + lane_index(); }

  /// A hint that some warp will soon stage this slice.
  __device__ void prefetch(const T* array) const {
    if constexpr (has_bulk_copy) {
      if (lane_index() == 0 && is_whole() && is_aligned(array)) bulk_prefetch(array + first_, size * sizeof(T));
    }
  }

  /// Copies the slice into shared memory. On return each lane may read the vectors at its own places. `barrier` is as
  /// for `warp_bulk_copy`.
  __device__ void stage(const T* array, Vector<T>* staged, [[maybe_unused]] std::uint64_t* barrier) const {
    if constexpr (has_bulk_copy) {
      if (is_whole() && is_aligned(array)) return warp_bulk_copy(staged, array + first_, size * sizeof(T), barrier);
    }
    // Asynchronous copies overlap anyway, and unrolling them spills registers.
#pragma unroll(has_async_copy ? 1 : 4)
    for (int row = 0; row < Rows; ++row) {
      const int at = place(row) * Vector<T>::size;
      const T* const from = array + first_ + at;
      Vector<T>& to = staged[place(row)];
      if (is_aligned(array) && holds_vector(at)) {
        start_copy(&to, reinterpret_cast<const Vector<T>*>(from));
        continue;
      }
#pragma unroll
      for (int i = 0; i < Vector<T>::size; ++i) {
        if (holds(at + i)) {
          start_copy(&to.items[i], from + i);
        } else {
          to.items[i] = T{};
        }
      }
    }
    finish_copies();
  }

  /// Writes this lane's vector of `row`. The slice must begin at a multiple of 16 bytes in this array.
  template <bool IsWhole>
  __device__ void store(T* array, int row, const Vector<T>& vector) const {
    const int at = place(row) * Vector<T>::size;
    T* const to = array + first_ + at;
    if (IsWhole || holds_vector(at)) {
      store_vector(to, vector);
    } else {
#pragma unroll
      for (int i = 0; i < Vector<T>::size; ++i) {
        if (holds(at + i)) to[i] = vector.items[i];
      }
    }
  }

 private:
  __device__ static int clamped(std::int64_t at) { return at < 0 ? 0 : at > size ? size : static_cast<int>(at); }

  __device__ bool is_aligned(const T* array) const {
    return reinterpret_cast<std::uintptr_t>(array + first_) % sizeof(Vector<T>) == 0;
  }
  __device__ bool holds(int at) const { return at >= begin_ && at < end_; }
  __device__ bool holds_vector(int at) const { return at >= begin_ && at + Vector<T>::size <= end_; }

  std::int64_t first_;
  int begin_;
  int end_;
};

}  // namespace weft::kernels

#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>

namespace weft::workloads {

/// A cuBLAS handle, for references. The library is loaded on first use, so weft builds and runs without it.
class Cublas {
 public:
  /// Calls go onto `stream`. Throws `Unavailable` where the library is missing or will not start.
  explicit Cublas(cudaStream_t stream);

  /// Enqueues y = a·x + y.
  void saxpy(float a, std::span<const float> x, std::span<float> y) const;

  /// Enqueues y = A·x by gemv, for floats or doubles. `a` is row-major, and its shape follows from the vectors.
  template <class T>
  void multiply(std::span<const T> a, std::span<const T> x, std::span<T> y) const {
    gemv(true, std::ssize(x), std::ssize(y), a.data(), x.data(), y.data());
  }

  /// Enqueues y = Aᵀ·x.
  template <class T>
  void multiply_transposed(std::span<const T> a, std::span<const T> x, std::span<T> y) const {
    gemv(false, std::ssize(y), std::ssize(x), a.data(), x.data(), y.data());
  }

 private:
  /// In cuBLAS's terms: `a` is column-major, m × n, which is the transpose of a row-major n × m.
  template <class T>
  void gemv(bool transposes, std::int64_t m, std::int64_t n, const T* a, const T* x, T* y) const;

  std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace weft::workloads

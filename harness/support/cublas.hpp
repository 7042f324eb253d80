#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>

namespace weft::workloads {

/// Part of a column-major matrix on the device.
struct Tile {
  double* first;
  int rows;
  int columns;
  int stride;
};

/// A cuBLAS handle, for references. The library is loaded on first use, so weft builds and runs without it.
class Cublas {
 public:
  /// Calls go onto `stream`. Throws `Unavailable` where the library is missing or will not start.
  explicit Cublas(cudaStream_t stream);

  /// Later calls go onto `stream`.
  void use(cudaStream_t stream) const;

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

  /// Enqueues B = B·L⁻ᵀ, with L the lower triangle of `l`.
  void solve(Tile l, Tile b) const;
  /// Enqueues C = C − A·Bᵀ. If A is B, only on the lower triangle.
  void subtract_product(Tile a, Tile b, Tile c) const;
  /// Enqueues x = L·Lᵀ·x.
  void multiply_by_factors(Tile l, double* x) const;

 private:
  /// In cuBLAS's terms: `a` is column-major, m × n, which is the transpose of a row-major n × m.
  template <class T>
  void gemv(bool transposes, std::int64_t m, std::int64_t n, const T* a, const T* x, T* y) const;

  std::unique_ptr<void, int (*)(void*)> handle_;
};

/// The same for cuSOLVER, with the workspace to factor up to `largest`.
class Cusolver {
 public:
  Cusolver(cudaStream_t stream, Tile largest);

  void use(cudaStream_t stream) const;
  /// Enqueues A = L·Lᵀ, which leaves L in the lower triangle.
  void factor(Tile a) const;

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  int workspace_size_ = 0;
  std::unique_ptr<double, cudaError_t (*)(void*)> workspace_;  ///< One more element takes the status.
};

}  // namespace weft::workloads

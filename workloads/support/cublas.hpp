#pragma once

#include <cuda_runtime_api.h>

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

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace weft::workloads

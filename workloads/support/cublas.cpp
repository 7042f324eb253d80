#include "support/cublas.hpp"

#include "interface/errors.hpp"
#include "support/cuda_library.hpp"

#include <cstdint>
#include <string>

namespace weft::workloads {
namespace {

template <class... Parameters>
auto entry_point(const char* name) {
  static const CudaLibrary library("libcublas.so." + std::to_string(CUDART_VERSION / 1000));
  return library.function<Parameters...>(name);
}

template <class Error = std::runtime_error>
void require_success(int status, const char* step) {
  if (status != 0) throw Error(std::string(step) + " returned status " + std::to_string(status));
}

}  // namespace

Cublas::Cublas(cudaStream_t stream) : handle_(nullptr, entry_point<void*>("cublasDestroy_v2")) {
  void* handle = nullptr;
  require_success<Unavailable>(entry_point<void**>("cublasCreate_v2")(&handle), "cublasCreate");
  handle_.reset(handle);
  require_success(entry_point<void*, cudaStream_t>("cublasSetStream_v2")(handle, stream), "cublasSetStream");
}

void Cublas::saxpy(float a, std::span<const float> x, std::span<float> y) const {
  static const auto call =
      entry_point<void*, std::int64_t, const float*, const float*, std::int64_t, float*, std::int64_t>(
          "cublasSaxpy_v2_64");
  require_success(call(handle_.get(), std::ssize(y), &a, x.data(), 1, y.data(), 1), "cublasSaxpy");
}

template <class T>
void Cublas::gemv(bool transposes, std::int64_t m, std::int64_t n, const T* a, const T* x, T* y) const {
  using Size = std::int64_t;
  static const auto call =
      entry_point<void*, int, Size, Size, const T*, const T*, Size, const T*, Size, const T*, T*, Size>(
          sizeof(T) == sizeof(float) ? "cublasSgemv_v2_64" : "cublasDgemv_v2_64");
  const T one = 1;
  const T zero = 0;
  require_success(call(handle_.get(), transposes ? 1 : 0, m, n, &one, a, m, x, 1, &zero, y, 1), "cuBLAS gemv");
}

template void Cublas::gemv(bool, std::int64_t, std::int64_t, const float*, const float*, float*) const;
template void Cublas::gemv(bool, std::int64_t, std::int64_t, const double*, const double*, double*) const;

}  // namespace weft::workloads

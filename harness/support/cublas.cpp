#include "support/cublas.hpp"

#include "interface/errors.hpp"
#include "support/cuda_library.hpp"

#include <weft/cuda/error.hpp>

#include <cstdint>
#include <string>

namespace weft::workloads {
namespace {

template <class... Parameters>
auto entry_point(const char* name) {
  static const CudaLibrary library("libcublas.so." + std::to_string(CUDART_VERSION / 1000));
  return library.function<Parameters...>(name);
}

template <class... Parameters>
auto solver_entry_point(const char* name) {
  static const CudaLibrary library("libcusolver.so." + std::to_string(CUDART_VERSION / 1000 - 1));
  return library.function<Parameters...>(name);
}

// The values of cuBLAS's enumerations.
constexpr int lower = 0;
constexpr int on_the_right = 1;
constexpr int as_it_is = 0;
constexpr int transposed = 1;
constexpr int any_diagonal = 0;

template <class Error = std::runtime_error>
void require_success(int status, const char* step) {
  if (status != 0) throw Error(std::string(step) + " returned status " + std::to_string(status));
}

}  // namespace

Cublas::Cublas(cudaStream_t stream) : handle_(nullptr, entry_point<void*>("cublasDestroy_v2")) {
  void* handle = nullptr;
  require_success<Unavailable>(entry_point<void**>("cublasCreate_v2")(&handle), "cublasCreate");
  handle_.reset(handle);
  use(stream);
}

void Cublas::use(cudaStream_t stream) const {
  require_success(entry_point<void*, cudaStream_t>("cublasSetStream_v2")(handle_.get(), stream), "cublasSetStream");
}

void Cublas::solve(Tile l, Tile b) const {
  static const auto call =
      entry_point<void*, int, int, int, int, int, int, const double*, double*, int, double*, int>("cublasDtrsm_v2");
  const double one = 1;
  require_success(call(handle_.get(), on_the_right, lower, transposed, any_diagonal, b.rows, b.columns, &one, l.first,
                       l.stride, b.first, b.stride),
                  "cublasDtrsm");
}

void Cublas::subtract_product(Tile a, Tile b, Tile c) const {
  using Scalar = const double*;
  static const auto gemm =
      entry_point<void*, int, int, int, int, int, Scalar, double*, int, double*, int, Scalar, double*, int>(
          "cublasDgemm_v2");
  static const auto syrk =
      entry_point<void*, int, int, int, int, Scalar, double*, int, Scalar, double*, int>("cublasDsyrk_v2");
  const double one = 1;
  const double minus_one = -1;
  require_success(a.first == b.first && a.rows == b.rows
                      ? syrk(handle_.get(), lower, as_it_is, c.rows, a.columns, &minus_one, a.first, a.stride, &one,
                             c.first, c.stride)
                      : gemm(handle_.get(), as_it_is, transposed, c.rows, c.columns, a.columns, &minus_one, a.first,
                             a.stride, b.first, b.stride, &one, c.first, c.stride),
                  "cuBLAS's product");
}

void Cublas::multiply_by_factors(Tile l, double* x) const {
  static const auto call = entry_point<void*, int, int, int, int, double*, int, double*, int>("cublasDtrmv_v2");
  for (const int form : {transposed, as_it_is}) {
    require_success(call(handle_.get(), lower, form, any_diagonal, l.rows, l.first, l.stride, x, 1), "cublasDtrmv");
  }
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

Cusolver::Cusolver(cudaStream_t stream, Tile largest)
    : handle_(nullptr, solver_entry_point<void*>("cusolverDnDestroy")), workspace_(nullptr, &cudaFree) {
  void* handle = nullptr;
  require_success<Unavailable>(solver_entry_point<void**>("cusolverDnCreate")(&handle), "cusolverDnCreate");
  handle_.reset(handle);
  use(stream);
  const auto measure = solver_entry_point<void*, int, int, double*, int, int*>("cusolverDnDpotrf_bufferSize");
  require_success(measure(handle, lower, largest.rows, largest.first, largest.stride, &workspace_size_),
                  "cusolverDnDpotrf_bufferSize");
  void* workspace = nullptr;
  cuda::check(cudaMalloc(&workspace, (workspace_size_ + 1) * sizeof(double)), "allocating for cuSOLVER");
  workspace_.reset(static_cast<double*>(workspace));
}

void Cusolver::use(cudaStream_t stream) const {
  require_success(solver_entry_point<void*, cudaStream_t>("cusolverDnSetStream")(handle_.get(), stream),
                  "cusolverDnSetStream");
}

void Cusolver::factor(Tile a) const {
  static const auto call = solver_entry_point<void*, int, int, double*, int, double*, int, void*>("cusolverDnDpotrf");
  double* workspace = workspace_.get();
  require_success(
      call(handle_.get(), lower, a.rows, a.first, a.stride, workspace, workspace_size_, workspace + workspace_size_),
      "cusolverDnDpotrf");
}

}  // namespace weft::workloads

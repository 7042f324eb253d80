// Factors A = L·Lᵀ in tiles with cuBLAS and cuSOLVER. The flow finds the edges, and weft the streams.

#include <weft/cuda.hpp>
#include <weft/weft.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cmath>
#include <iostream>
#include <vector>

namespace {

constexpr int side = 256;  // Of a tile.
constexpr int tiles = 6;
constexpr int n = tiles * side;
constexpr double one = 1;
constexpr double minus_one = -1;

void require(int status) {
  if (status != 0) throw std::runtime_error("cuBLAS or cuSOLVER returned " + std::to_string(status));
}

/// The libraries' calls on tiles of a column-major matrix, for one stream.
class Libraries {
 public:
  Libraries(weft::cuda::Device& gpu, cudaStream_t stream) : status_(gpu.device_buffer<int>(1)) {
    require(cublasCreate(&blas_));
    require(cublasSetStream(blas_, stream));
    require(cusolverDnCreate(&solver_));
    require(cusolverDnSetStream(solver_, stream));
    require(cusolverDnDpotrf_bufferSize(solver_, lower, side, nullptr, n, &scratch_size_));
    scratch_ = gpu.device_buffer<double>(scratch_size_);
  }
  Libraries(const Libraries&) = delete;
  Libraries& operator=(const Libraries&) = delete;
  ~Libraries() {
    cusolverDnDestroy(solver_);
    cublasDestroy(blas_);
  }

  void factor(double* a) {
    require(cusolverDnDpotrf(solver_, lower, side, a, n, scratch_.data(), scratch_size_, status_.data()));
  }
  void solve(const double* l, double* b) {
    require(
        cublasDtrsm(blas_, CUBLAS_SIDE_RIGHT, lower, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, side, side, &one, l, n, b, n));
  }
  void update(const double* a, const double* b, double* c) {
    require(cublasDgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_T, side, side, side, &minus_one, a, n, b, n, &one, c, n));
  }

 private:
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  cublasHandle_t blas_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;
  int scratch_size_ = 0;
  weft::cuda::DeviceBuffer<double> scratch_;
  weft::cuda::DeviceBuffer<int> status_;
};

double entry(int row, int column) { return row == column ? n : 1.0 / (1 + std::abs(row - column)); }

/// Of L·Lᵀ·x = A·x for x = 1, 1, ..., summed over the rows.
double residual(const std::vector<double>& l) {
  std::vector<double> column_sums(n);
  double sum = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) column_sums[j] += l[j * n + i];
  }
  for (int i = 0; i < n; ++i) {
    double difference = 0;
    for (int j = 0; j < n; ++j) difference += (j <= i ? l[j * n + i] * column_sums[j] : 0) - entry(i, j);
    sum += std::abs(difference);
  }
  return sum;
}

}  // namespace

int main() {
  if (weft::cuda::device_count() == 0) return 77;
  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);
  std::vector<double> host(std::size_t{n} * n);
  for (int i = 0; i < n * n; ++i) host[i] = entry(i % n, i / n);
  auto matrix = gpu.device_buffer<double>(host.size());

  weft::cuda::PerStream<Libraries> libraries(gpu, [&](cudaStream_t s) { return Libraries(gpu, s); });
  const auto at = [&](int i, int j) { return &matrix.span()[(std::size_t{n} * j + i) * side]; };
  const auto tile = [&](int i, int j) { return weft::Region::strided(std::span(at(i, j), side), side, n); };

  tasks.wait(tasks.flow([&] {
    gpu.upload<double>(host, matrix.span());
    for (int k = 0; k < tiles; ++k) {
      gpu.launch([&, k](auto s) { libraries.local(s).factor(at(k, k)); }, {.writes = {tile(k, k)}});
      for (int i = k + 1; i < tiles; ++i) {
        gpu.launch([&, i, k](auto s) { libraries.local(s).solve(at(k, k), at(i, k)); },
                   {.reads = {tile(k, k)}, .writes = {tile(i, k)}});
        for (int j = k + 1; j <= i; ++j) {
          gpu.launch([&, i, j, k](auto s) { libraries.local(s).update(at(i, k), at(j, k), at(i, j)); },
                     {.reads = {tile(i, k), tile(j, k)}, .writes = {tile(i, j)}});
        }
      }
    }
    gpu.download<double>(matrix.span(), host);
  }));

  const double error = residual(host);
  std::cout << "residual " << error << '\n';
  return error < 1e-7 ? 0 : 1;
}

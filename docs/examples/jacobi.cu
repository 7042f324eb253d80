// Solves 4·x[i] − x[i−1] − x[i+1] = 1 by Jacobi's method. The rounds never return to the host.

#include <weft/cuda.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <iostream>
#include <vector>

namespace {

constexpr int n = 1 << 16;

/// The first sweep of a round clears the flag, and the last sets it if x is still moving.
__global__ void sweep(const double* x, double* next, int* keep_going, bool is_last) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  next[i] = (1 + (i > 0 ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0)) / 4;
  if (!is_last && i == 0) *keep_going = 0;
  if (is_last && std::abs(next[i] - x[i]) > 1e-12) *keep_going = 1;
}

}  // namespace

int main() {
  if (weft::cuda::device_count() == 0) return 77;
  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);
  auto x = gpu.device_buffer<double>(n);
  auto y = gpu.device_buffer<double>(n);
  auto keep_going = gpu.device_buffer<int>(1);

  weft::Launch ready = gpu.launch([&](cudaStream_t s) {
    cudaMemsetAsync(x.data(), 0, n * sizeof(double), s);
    cudaMemsetAsync(keep_going.data(), 1, sizeof(int), s);
  });
  weft::Graph step = tasks.record([&] {
    gpu.launch([&](cudaStream_t s) {
      sweep<<<n / 256, 256, 0, s>>>(x.data(), y.data(), keep_going.data(), false);
      sweep<<<n / 256, 256, 0, s>>>(y.data(), x.data(), keep_going.data(), true);
    });
  });
  weft::Launch solved = gpu.replay_while(step, keep_going.data(), 1000, {.after = {ready}});

  std::vector<double> result(n);
  tasks.wait(gpu.download<double>(x.span(), result, {.after = {solved}}));
  double residual = 0;
  for (int i = 0; i < n; ++i) {
    residual += std::abs(4 * result[i] - (i > 0 ? result[i - 1] : 0) - (i + 1 < n ? result[i + 1] : 0) - 1) / n;
  }
  std::cout << "mean residual " << residual << '\n';
  return residual < 1e-10 ? 0 : 1;
}

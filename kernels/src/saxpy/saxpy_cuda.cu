#include <weft/kernels/saxpy_cuda.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace weft::kernels {
namespace {

constexpr unsigned least_block_threads = 16;
constexpr unsigned most_block_threads = 1024;
constexpr unsigned floats_per_thread = sizeof(float4) / sizeof(float);

__device__ float multiply_then_add(float a, float x, float y) { return __fadd_rn(__fmul_rn(a, x), y); }

/// All three arrays reach a 16-byte boundary after `head` floats.
__global__ void __launch_bounds__(most_block_threads)
    saxpy_aligned(float a, const float* x, const float* y, float* result, std::size_t size, std::size_t head) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t vectors = (size - head) / floats_per_thread;
  if (thread < vectors) {
    const float4 xs = reinterpret_cast<const float4*>(x + head)[thread];
    const float4 ys = reinterpret_cast<const float4*>(y + head)[thread];
    reinterpret_cast<float4*>(result + head)[thread] = {
        multiply_then_add(a, xs.x, ys.x), multiply_then_add(a, xs.y, ys.y), multiply_then_add(a, xs.z, ys.z),
        multiply_then_add(a, xs.w, ys.w)};
  }
  // The first threads also take the few floats before and after the vectors.
  if (thread < head) result[thread] = multiply_then_add(a, x[thread], y[thread]);
  if (const std::size_t i = head + vectors * floats_per_thread + thread; i < size) {
    result[i] = multiply_then_add(a, x[i], y[i]);
  }
}

/// A thread loads all of its floats before it stores one, which keeps as many bytes in flight as vectors do.
__global__ void __launch_bounds__(most_block_threads)
    saxpy_unaligned(float a, const float* x, const float* y, float* result, std::size_t size) {
  const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * floats_per_thread + threadIdx.x;
  float xs[floats_per_thread] = {};
  float ys[floats_per_thread] = {};
#pragma unroll
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    if (const std::size_t i = first + k * blockDim.x; i < size) {
      xs[k] = x[i];
      ys[k] = y[i];
    }
  }
#pragma unroll
  for (unsigned k = 0; k < floats_per_thread; ++k) {
    if (const std::size_t i = first + k * blockDim.x; i < size) result[i] = multiply_then_add(a, xs[k], ys[k]);
  }
}

std::size_t floats_to_boundary(const float* address) {
  return (0 - reinterpret_cast<std::uintptr_t>(address)) % sizeof(float4) / sizeof(float);
}

}  // namespace

void saxpy(float a, std::span<const float> x, std::span<const float> y, std::span<float> result, cudaStream_t stream,
           unsigned block_size) {
  if (block_size < least_block_threads || block_size > most_block_threads) {
    throw std::invalid_argument("a block of saxpy has 16 to 1024 threads");
  }
  const std::size_t size = result.size();
  if (size == 0) return;
  // The largest grid covers at least 2^37 floats, which no device holds.
  const std::size_t floats_per_block = block_size * floats_per_thread;
  const auto blocks = static_cast<unsigned>((size + floats_per_block - 1) / floats_per_block);
  const std::size_t head = floats_to_boundary(result.data());
  if (floats_to_boundary(x.data()) == head && floats_to_boundary(y.data()) == head) {
    saxpy_aligned<<<blocks, block_size, 0, stream>>>(a, x.data(), y.data(), result.data(), size, std::min(head, size));
  } else {
    saxpy_unaligned<<<blocks, block_size, 0, stream>>>(a, x.data(), y.data(), result.data(), size);
  }
}

}  // namespace weft::kernels

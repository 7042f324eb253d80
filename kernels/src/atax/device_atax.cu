#include <weft/kernels/atax_cuda.hpp>

#include "atax/row_sweep.cuh"
#include "cuda/thread_per_item.cuh"

#include <weft/kernels/detail/textbook_cuda.hpp>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

constexpr unsigned block_threads = 512;

/// y = the sum of the rows of `sums`. The `blockDim.y` threads of a column each add some of them.
template <class Sum, class T>
__global__ void __launch_bounds__(block_threads) add_up_rows(MatrixView<Sum> sums, T* y) {
  __shared__ double parts[block_threads];
  const std::size_t column = own_item();
  double sum = 0;
  if (column < sums.columns) {
#pragma unroll 4
    for (unsigned row = threadIdx.y; row < sums.rows; row += blockDim.y) sum += sums.row(row)[column];
  }
  parts[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y > 0 || column >= sums.columns) return;
  for (unsigned part = 1; part < blockDim.y; ++part) sum += parts[part * blockDim.x + threadIdx.x];
  y[column] = static_cast<T>(sum);
}

template <class Sum, class T>
void enqueue_row_total(MatrixView<Sum> sums, T* y, cudaStream_t stream) {
  const auto depth = static_cast<unsigned>(std::bit_floor(std::clamp<std::size_t>(sums.rows / 4, 1, 16)));
  const dim3 block(block_threads / depth, depth);
  add_up_rows<<<blocks_for(sums.columns, block.x), block, 0, stream>>>(sums, y);
}

template <class T>
__global__ void add_rows_atomically(MatrixView<T> a, const T* x, double* sums) {
  const std::size_t i = own_item();
  if (i >= a.rows) return;
  double dot = 0;
  for (std::size_t j = 0; j < a.columns; ++j) dot += double{a.row(i)[j]} * x[j];
  for (std::size_t j = 0; j < a.columns; ++j) atomicAdd(sums + j, a.row(i)[j] * dot);
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

/// False if the device cannot run all the blocks at once, as when it is shared out among processes.
template <class T>
bool enqueue_together(void (*kernel)(RowSweep<T>), unsigned blocks, RowSweep<T> sweep, cudaStream_t stream) {
  if (device_attribute(cudaDevAttrCooperativeLaunch) == 0) return false;
  if (blocks > static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount))) return false;
  void* arguments[] = {&sweep};
  const auto* const entry = reinterpret_cast<const void*>(kernel);  // Up to CUDA 12.4 no overload takes a function.
  const cudaError_t code = cudaLaunchCooperativeKernel(entry, blocks, atax_block_threads, arguments, 0, stream);
  if (code != cudaErrorCooperativeLaunchTooLarge) return true;
  cudaGetLastError();
  return false;
}

template <class T>
void enqueue_sweep(RowSweep<T> sweep, cudaStream_t stream) {
  const RowLayout& layout = sweep.layout;
  const bool is_aligned = has_aligned_rows(sweep.a.data, sweep.a.stride) &&
                          has_aligned_rows(sweep.x, sweep.a.columns) &&
                          has_aligned_rows(sweep.team_sums, sweep.a.columns);
  void (*kernel)(RowSweep<T>) = is_aligned ? sweep_long_rows<T, most_adjacent<T>> : sweep_long_rows<T, 1>;
  if (layout.is_short) kernel = sweep_short_rows<T>;

  const auto blocks = static_cast<unsigned>(layout.teams * layout.slices);
  if (layout.slices > 1) {
    cudaMemsetAsync(sweep.slice_dots, 0xff, sweep.a.rows * layout.slices * sizeof(T), stream);
    if (enqueue_together(kernel, blocks, sweep, stream)) return;
    sweep.phase = SweepPhase::dots;
    kernel<<<blocks, atax_block_threads, 0, stream>>>(sweep);
    sweep.phase = SweepPhase::sums;
  }
  kernel<<<blocks, atax_block_threads, 0, stream>>>(sweep);
}

void require_size(const char* name, std::size_t size, std::size_t needed) {
  if (size >= needed) return;
  throw std::invalid_argument("ATAX needs " + std::to_string(needed) + " elements of " + name + ", not " +
                              std::to_string(size));
}

}  // namespace

template <class T>
std::size_t atax_scratch_size(std::size_t rows, std::size_t columns) noexcept {
  if (rows == 0 || columns == 0) return 0;
  const RowLayout layout(rows, columns, sizeof(T), atax_most_blocks);
  return layout.teams * columns + (layout.slices > 1 ? rows * layout.slices : 0);
}

template <class T>
void atax(MatrixView<T> a, std::span<const T> x, std::span<T> y, std::span<T> scratch, cudaStream_t stream) {
  require_size("x", x.size(), a.columns);
  require_size("y", y.size(), a.columns);
  require_size("scratch", scratch.size(), atax_scratch_size<T>(a.rows, a.columns));
  if (a.columns == 0) return;
  if (a.rows == 0) {
    cudaMemsetAsync(y.data(), 0, a.columns * sizeof(T), stream);
    return;
  }
  const int blocks = std::min(device_attribute(cudaDevAttrMultiProcessorCount), atax_most_blocks);
  const RowLayout layout(a.rows, a.columns, sizeof(T), blocks);
  T* const team_sums = layout.teams == 1 ? y.data() : scratch.data();
  T* const slice_dots = scratch.data() + layout.teams * a.columns;
  const std::size_t kernel_rows = atax_most_steps * layout.teams * layout.team_rows;
  for (std::size_t first = 0; first < a.rows; first += kernel_rows) {
    const MatrixView<T> rows = a.row_range(first, std::min(a.rows, first + kernel_rows));
    enqueue_sweep<T>({rows, x.data(), team_sums, slice_dots, layout, first > 0}, stream);
  }
  if (layout.teams > 1) enqueue_row_total(MatrixView<T>{team_sums, layout.teams, a.columns}, y.data(), stream);
}

template <class T>
void atax_atomic(MatrixView<T> a, std::span<const T> x, std::span<T> y, std::span<double> sums, cudaStream_t stream) {
  require_size("x", x.size(), a.columns);
  require_size("y", y.size(), a.columns);
  require_size("scratch", sums.size(), a.columns);
  if (a.columns == 0) return;
  constexpr unsigned threads = 64;  // Rows are few, so small blocks reach more multiprocessors.
  cudaMemsetAsync(sums.data(), 0, a.columns * sizeof(double), stream);
  if (a.rows > 0) add_rows_atomically<<<blocks_for(a.rows, threads), threads, 0, stream>>>(a, x.data(), sums.data());
  enqueue_row_total(MatrixView<double>{sums.data(), 1, a.columns}, y.data(), stream);
}

template std::size_t atax_scratch_size<float>(std::size_t, std::size_t) noexcept;
template std::size_t atax_scratch_size<double>(std::size_t, std::size_t) noexcept;
template void atax(MatrixView<float>, std::span<const float>, std::span<float>, std::span<float>, cudaStream_t);
template void atax(MatrixView<double>, std::span<const double>, std::span<double>, std::span<double>, cudaStream_t);
template void atax_atomic(MatrixView<float>, std::span<const float>, std::span<float>, std::span<double>, cudaStream_t);
template void atax_atomic(MatrixView<double>, std::span<const double>, std::span<double>, std::span<double>,
                          cudaStream_t);

}  // namespace weft::kernels

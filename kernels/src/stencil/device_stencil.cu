#include <weft/kernels/stencil_cuda.hpp>

#include "cuda/adjacent.cuh"
#include "stencil/cell.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

constexpr unsigned largest_block = 8;
/// The planes that a thread of the tuned kernel takes. With more, blocks drift apart and miss each other's cells in the
/// second-level cache.
constexpr int marched_planes = 4;

struct Cell {
  std::size_t column;
  std::size_t row;
  std::size_t plane;
};

/// A kernel's part of the slab: a grid of blocks has limits on each side, so a long thin slab takes several.
template <class T>
struct Piece : StencilSlab<T> {
  std::size_t first_row;

  /// The thread's first cell, if each takes `width` columns and `depth` planes.
  __device__ Cell own_cell(unsigned width = 1, unsigned depth = 1) const {
    return {(std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) * width,
            first_row + blockIdx.y * blockDim.y + threadIdx.y,
            this->first_plane + (blockIdx.z * blockDim.z + threadIdx.z) * depth};
  }
  __device__ bool holds(const Cell& cell) const {
    return cell.column < this->columns && cell.row < this->rows && cell.plane < this->end_plane;
  }
  __device__ bool is_inside(const Cell& cell) const {
    return is_interior(cell.column, this->columns) && is_interior(cell.row, this->rows) &&
           is_interior(cell.plane, this->planes);
  }
  __device__ std::size_t plane_size() const { return this->rows * this->columns; }
  __device__ std::size_t index_of(const Cell& cell) const {
    return (cell.plane * this->rows + cell.row) * this->columns + cell.column;
  }
};

template <class T>
__global__ void cell_by_cell(const Piece<T> piece) {
  const Cell cell = piece.own_cell();
  if (!piece.holds(cell)) return;
  const T* const from = piece.input + piece.index_of(cell);
  piece.output[piece.index_of(cell)] =
      piece.is_inside(cell) ? stencil_value_at(from, piece.columns, piece.plane_size()) : *from;
}

template <class T>
__global__ void through_shared_tile(const Piece<T> piece) {
  extern __shared__ double tile_memory[];
  const unsigned side = blockDim.x + 2;
  T* const own =
      reinterpret_cast<T*>(tile_memory) + ((threadIdx.z + 1) * side + threadIdx.y + 1) * side + threadIdx.x + 1;
  const Cell cell = piece.own_cell();
  const T* const from = piece.input + piece.index_of(cell);
  const bool is_held = piece.holds(cell);
  const bool is_inside = is_held && piece.is_inside(cell);

  // Each thread brings its cell, and those of its neighbours that no thread of the block has.
  if (is_held) *own = *from;
  if (is_inside) {
    const unsigned last = blockDim.x - 1;
    if (threadIdx.x == 0) *(own - 1) = *(from - 1);
    if (threadIdx.x == last) *(own + 1) = *(from + 1);
    if (threadIdx.y == 0) *(own - side) = *(from - piece.columns);
    if (threadIdx.y == last) *(own + side) = *(from + piece.columns);
    if (threadIdx.z == 0) *(own - side * side) = *(from - piece.plane_size());
    if (threadIdx.z == last || cell.plane + 1 == piece.end_plane) *(own + side * side) = *(from + piece.plane_size());
  }
  __syncthreads();
  if (is_held) piece.output[piece.index_of(cell)] = is_inside ? stencil_value_at(own, side, side * side) : *own;
}

/// A thread takes `Width` adjacent columns through several planes. The planes before and behind a cell are in its
/// registers; the neighbours within a plane are other threads' cells, which the first-level cache has.
template <class T, int Width>
__global__ void march(const Piece<T> piece) {
  const Cell cell = piece.own_cell(Width, marched_planes);
  if (!piece.holds(cell)) return;
  const T* __restrict__ from = piece.input + piece.index_of(cell);
  T* __restrict__ to = piece.output + piece.index_of(cell);
  const std::size_t plane_size = piece.plane_size();
  const int count = static_cast<int>(std::min<std::size_t>(+marched_planes, piece.end_plane - cell.plane));
  // Counted from the thread's first plane: the last that it may read.
  const int last = cell.plane + count < piece.planes ? count : count - 1;

  // A border cell reads itself in place of a neighbour that is not there.
  const bool is_inner_row = is_interior(cell.row, piece.rows);
  const std::size_t row_step = is_inner_row ? piece.columns : 0;
  const bool has_left = cell.column > 0;
  const bool has_right = cell.column + Width < piece.columns;

  Adjacent<T, Width> line[marched_planes + 2] = {};
  line[0] = read_adjacent<Width>(cell.plane > 0 ? from - plane_size : from);
#pragma unroll
  for (int k = 0; k <= marched_planes; ++k) {
    if (k <= last) line[k + 1] = read_adjacent<Width>(from + k * plane_size);
  }
#pragma unroll
  for (int k = 0; k < marched_planes; ++k, from += plane_size, to += plane_size) {
    if (k >= count) break;
    const Adjacent<T, Width>& own = line[k + 1];
    const Adjacent<T, Width> above = read_adjacent<Width>(from - row_step);
    const Adjacent<T, Width> below = read_adjacent<Width>(from + row_step);
    const T left = has_left ? __ldg(from - 1) : T{};
    const T right = has_right ? __ldg(from + Width) : T{};
    const bool is_inner = is_inner_row && k < last && (k > 0 || cell.plane > 0);
    Adjacent<T, Width> result;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      const T value = stencil_value(i > 0 ? own.at[i - 1] : left, i + 1 < Width ? own.at[i + 1] : right, above.at[i],
                                    below.at[i], line[k].at[i], line[k + 2].at[i]);
      result.at[i] = is_inner && (i > 0 || has_left) && (i + 1 < Width || has_right) ? value : own.at[i];
    }
    store_adjacent(to, result);
  }
}

/// Calls `enqueue(piece, grid)` to cover the slab with blocks that each take `cells`.
template <class T, class Enqueue>
void cover(const StencilSlab<T>& slab, dim3 cells, const Enqueue& enqueue) {
  constexpr std::size_t most_blocks = 65535;  // Along y and z.
  const auto blocks = [](std::size_t size, unsigned each) { return static_cast<unsigned>((size + each - 1) / each); };
  for (std::size_t plane = slab.first_plane; plane < slab.end_plane; plane += most_blocks * cells.z) {
    for (std::size_t row = 0; row < slab.rows; row += most_blocks * cells.y) {
      Piece<T> piece{slab, row};
      piece.first_plane = plane;
      piece.end_plane = std::min(slab.end_plane, plane + most_blocks * cells.z);
      const std::size_t rows = std::min(slab.rows - row, most_blocks * cells.y);
      enqueue(piece,
              dim3(blocks(slab.columns, cells.x), blocks(rows, cells.y), blocks(piece.end_plane - plane, cells.z)));
    }
  }
}

template <int Width, class T>
void enqueue_march(const StencilSlab<T>& slab, unsigned warps, cudaStream_t stream) {
  // A warp takes several rows if they are short.
  const auto across = static_cast<unsigned>(std::bit_ceil(std::min<std::size_t>(slab.columns / Width, 32)));
  const dim3 block(across, 32 * warps / across);
  cover(slab, dim3(block.x * Width, block.y, marched_planes),
        [&](const Piece<T>& piece, dim3 grid) { march<T, Width><<<grid, block, 0, stream>>>(piece); });
}

}  // namespace

template <class T>
void stencil(const StencilSlab<T>& slab, cudaStream_t stream, StencilKernel kernel, unsigned block) {
  if (block > largest_block || !std::has_single_bit(block)) {
    throw std::invalid_argument("a stencil's block is 1, 2, 4 or 8, not " + std::to_string(block));
  }
  if (slab.columns == 0) return;
  if (kernel == StencilKernel::naive) {
    const dim3 threads(32, block);
    cover(slab, threads, [&](const Piece<T>& piece, dim3 grid) { cell_by_cell<<<grid, threads, 0, stream>>>(piece); });
  } else if (kernel == StencilKernel::shared) {
    const dim3 cube(block, block, block);
    const std::size_t bytes = (block + 2) * (block + 2) * (block + 2) * sizeof(T);
    cover(slab, cube,
          [&](const Piece<T>& piece, dim3 grid) { through_shared_tile<<<grid, cube, bytes, stream>>>(piece); });
  } else if (has_aligned_rows(slab.input, slab.columns) && has_aligned_rows(slab.output, slab.columns)) {
    enqueue_march<most_adjacent<T>>(slab, block, stream);
  } else {
    enqueue_march<1>(slab, block, stream);
  }
}

template void stencil(const StencilSlab<float>&, cudaStream_t, StencilKernel, unsigned);
template void stencil(const StencilSlab<double>&, cudaStream_t, StencilKernel, unsigned);

}  // namespace weft::kernels

#pragma once

// A block's window on one plane of the input: its tile and the halo around it, in shared memory, with zeros where the
// plane ends. Floats move four at a time, as quads, and a thread computes a quad of outputs in each of a few rows.

#include "cuda/async_copy.cuh"

#include <cstdint>

namespace weft::kernels::conv {

/// The input and the output, as a kernel sees them.
struct Arrays {
  const float* input;
  float* output;
  std::int64_t depth, height, width;
  std::int64_t plane;  ///< height · width
  bool is_aligned;     ///< Every row of both starts on a multiple of 16 bytes.
  unsigned tiles_across, tiles_down;
};

/// Where a block's tile starts. Blocks go across, then down, then through the layers: planes, or groups of them.
struct Corner {
  std::int64_t layer, y, x;
};

__device__ inline int at_most(std::int64_t value, int most) { return value < most ? static_cast<int>(value) : most; }

/// For a filter `Taps` wide and a block of `Across` × `Down` threads, each with a quad in `Rows` rows. A thread gets as
/// many registers as leave room for `Resident` blocks on a multiprocessor.
template <int Taps, int Rows, int Across, int Down, int Resident>
struct Window {
  static constexpr int taps = Taps;
  static constexpr int rows = Rows;
  static constexpr int threads = Across * Down;
  static constexpr int resident_blocks = Resident;
  static constexpr int tile_width = Across * 4;
  static constexpr int tile_height = Down * Rows;

  static constexpr int margin = (Taps / 2 + 3) / 4 * 4;  ///< The halo's floats on each side, which make whole quads.
  static constexpr int pitch = (tile_width + 2 * margin) / 4;  ///< In quads.

  using Sums = float[Rows][4];
  /// What a quad of outputs needs of a row.
  struct Inputs {
    float values[4 + 2 * margin];
  };

  __device__ static Corner corner(const Arrays& arrays) {
    const unsigned line = blockIdx.x / arrays.tiles_across;
    return {line / arrays.tiles_down, std::int64_t{line % arrays.tiles_down} * tile_height,
            std::int64_t{blockIdx.x % arrays.tiles_across} * tile_width};
  }

  // Of this thread's first output, within the tile.
  __device__ static int own_x() { return threadIdx.x % Across * 4; }
  __device__ static int own_y() { return threadIdx.x / Across * Rows; }
  __device__ static int own_quad() { return own_y() * pitch + own_x() / 4; }

  /// `row` is a row of the window, from this thread's own quad on.
  __device__ static Inputs read(const float4* row) {
    Inputs inputs;
#pragma unroll
    for (int quad = 0; quad <= margin / 2; ++quad) {
      const float4 four = row[quad];
      inputs.values[4 * quad] = four.x;
      inputs.values[4 * quad + 1] = four.y;
      inputs.values[4 * quad + 2] = four.z;
      inputs.values[4 * quad + 3] = four.w;
    }
    return inputs;
  }

  /// Adds one row of the filter to a quad of outputs.
  __device__ static void add(float (&sums)[4], const Inputs& inputs, const float2* weight_pairs) {
#pragma unroll
    for (int tap = 0; tap < Taps; ++tap) {
      const float2 pair = weight_pairs[tap / 2];
      const float weight = tap % 2 == 0 ? pair.x : pair.y;
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[i] = fmaf(weight, inputs.values[margin - Taps / 2 + tap + i], sums[i]);
    }
  }
};

/// A thread's share in filling windows of up to `MostRows` rows: one column of quads, and every so many rows. What lies
/// outside the plane is the same for all planes, so it is cleared once and then left alone.
template <class W, int MostRows>
class Filler {
 public:
  /// For a filter of `filter_rows` rows. `windows` lie one after the other. A barrier must follow.
  __device__ Filler(float4* windows, int window_count, const Arrays& arrays, const Corner& corner, int filter_rows) {
    const int rows = W::tile_height + filter_rows - 1;
    const std::int64_t top = corner.y - filter_rows / 2;
    const std::int64_t left = corner.x - W::margin;
    const int first_row = top < 0 ? static_cast<int>(-top) : 0;
    const int end_row = at_most(arrays.height - top, rows);
    const int end_column = at_most(arrays.width - left, 4 * W::pitch);
    if (top < 0 || left < 0 || end_row < rows || end_column < 4 * W::pitch) {
#pragma unroll 1
      for (int i = threadIdx.x; i < window_count * rows * W::pitch; i += W::threads) windows[i] = float4{};
    }

    const int column = threadIdx.x % W::pitch * 4;
    const int turn = threadIdx.x / W::pitch;
    const int row = first_row + turn;
    columns_left_ = end_column - column;
    rows_left_ = turn < step && columns_left_ > 0 && left + column >= 0 ? end_row - row : 0;
    from_ = arrays.input + (top + row) * arrays.width + left + column;
    place_ = row * W::pitch + column / 4;
  }

  /// Starts to copy from the plane that begins `offset` floats into the input.
  __device__ void start(float4* window, const Arrays& arrays, std::int64_t offset) const {
    const float* from = from_ + offset;
    float4* to = window + place_;
    if (arrays.is_aligned) {
#pragma unroll
      for (int row = 0; row < MostRows; row += step, from += step * arrays.width) {
        if (row < rows_left_) start_copy(to + row * W::pitch, reinterpret_cast<const float4*>(from));
      }
      return;
    }
#pragma unroll 1
    for (int row = 0; row < rows_left_; row += step, from += step * arrays.width) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (i < columns_left_) start_copy(&to[row * W::pitch].x + i, from + i);
      }
    }
  }

 private:
  static constexpr int step = W::threads / W::pitch;

  const float* from_;
  int place_;
  int rows_left_;
  int columns_left_;
};

/// A thread's quads in the output, as far as they lie within the plane.
template <class W>
class Outputs {
 public:
  __device__ Outputs(const Arrays& arrays, const Corner& corner)
      : first_(arrays.output + (corner.y + W::own_y()) * arrays.width + corner.x + W::own_x()),
        rows_(at_most(arrays.height - corner.y, W::tile_height) - W::own_y()),
        columns_(at_most(arrays.width - corner.x, W::tile_width) - W::own_x()) {}

  /// `offset` is where the plane begins, in floats.
  __device__ void load(typename W::Sums& sums, const Arrays& arrays, std::int64_t offset) const {
    const float* from = first_ + offset;
#pragma unroll
    for (int row = 0; row < W::rows; ++row, from += arrays.width) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (row < rows_ && i < columns_) sums[row][i] = from[i];
      }
    }
  }

  __device__ void store(const typename W::Sums& sums, const Arrays& arrays, std::int64_t offset) const {
    float* to = first_ + offset;
#pragma unroll
    for (int row = 0; row < W::rows; ++row, to += arrays.width) {
      if (row >= rows_ || columns_ <= 0) return;
      const float* quad = sums[row];
      if (arrays.is_aligned) {
        __stwb(reinterpret_cast<float4*>(to), {quad[0], quad[1], quad[2], quad[3]});
      } else {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (i < columns_) to[i] = quad[i];
        }
      }
    }
  }

 private:
  float* first_;
  int rows_;
  int columns_;
};

}  // namespace weft::kernels::conv

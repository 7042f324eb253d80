#pragma once

// How the GPU's threads share out a matrix.
//
// A *group* of threads holds a row in its registers: part of a warp for a short row, else whole warps. A row too long
// for one block is cut into *slices*, a block each. The blocks that share rows, or the one block, are a *team*. In a
// *step* every group of every team takes its next rows.

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::kernels {

inline constexpr int atax_block_warps = 16;
inline constexpr int atax_block_threads = 32 * atax_block_warps;
/// Of the matrix, in a thread's registers. Its sums take as many again, which leaves 32 registers of the 128.
inline constexpr int atax_thread_bytes = 192;
/// A thread holds parts of this many short rows at once.
inline constexpr int atax_short_rows = 4;
/// Bounds the scratch, whatever the GPU.
inline constexpr int atax_most_blocks = 256;
/// A kernel ends after this many steps, which keeps running sums short and so their rounding error small.
inline constexpr std::size_t atax_most_steps = 256;

struct RowLayout {
  bool is_short = false;
  int lanes = 32;  ///< Of one warp in a group: a power of two.
  int warps = 1;   ///< Of one block in a group.
  std::size_t slices = 1;
  std::size_t team_rows = 1;  ///< In a step.
  std::size_t teams = 1;

  /// For a matrix that is not empty, and a GPU that runs `blocks` blocks at once.
  constexpr RowLayout(std::size_t rows, std::size_t columns, std::size_t element_bytes, std::size_t blocks) {
    const auto parts = [](std::size_t whole, std::size_t part) { return (whole + part - 1) / part; };
    const std::size_t held = atax_thread_bytes / element_bytes;
    is_short = columns <= 32 * held / atax_short_rows;
    if (is_short) {
      lanes = static_cast<int>(std::bit_ceil(parts(columns, held / atax_short_rows)));
      team_rows = atax_block_threads / lanes * atax_short_rows;
    } else {
      const std::size_t row_warps = parts(columns, 32 * held);
      slices = parts(row_warps, atax_block_warps);
      warps = static_cast<int>(parts(row_warps, slices));
      team_rows = atax_block_warps / warps;
    }
    teams = std::clamp<std::size_t>(blocks / slices, 1, parts(rows, team_rows));
  }
};

}  // namespace weft::kernels

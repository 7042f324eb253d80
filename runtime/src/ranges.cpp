// The sizes of blocks and tiles that the caller has left open.

#include <weft/detail/range_bodies.hpp>

#include "platform/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace weft::detail {
namespace {

/// [0, count) in at most `parts` parts.
Blocks cut_into(std::size_t count, std::size_t parts) noexcept {
  return {count, std::max<std::size_t>(Blocks{count, parts}.parts(), 1)};
}

/// Keeps the bounds of long blocks on whole vectors and cache lines.
Blocks aligned(Blocks blocks) noexcept {
  if (blocks.grain >= 4 * tuning::index_alignment) blocks.grain += -blocks.grain % tuning::index_alignment;
  return blocks;
}

/// A reduction knows neither the threads nor the cost of an index. A power of two of parts suits most thread counts.
Blocks for_reduction(Blocks asked) noexcept {
  if (asked.grain != 0) return asked;
  const std::size_t parts = std::bit_floor(asked.count / tuning::indices_per_reduction_part);
  return aligned(
      cut_into(asked.count, std::clamp(parts, tuning::fewest_reduction_parts, tuning::most_reduction_parts)));
}

}  // namespace

Blocks with_grain(Blocks blocks, std::size_t threads) noexcept {
  return blocks.grain != 0 ? blocks : aligned(cut_into(blocks.count, tuning::blocks_per_thread * threads));
}

Tiles with_sides(Tiles tiles, std::size_t threads) {
  auto& [rows, columns] = tiles;
  if (rows.grain == 0) {
    const std::size_t wanted = tuning::blocks_per_thread * threads;
    // Long rows suit the prefetcher, so columns are cut only as far as the cache or a lack of rows demands.
    const std::size_t for_cache = Blocks{columns.count, tuning::widest_tile}.parts();
    const std::size_t for_threads = Blocks{wanted, std::max<std::size_t>(rows.count, 1)}.parts();
    columns = aligned(cut_into(columns.count, std::max(for_cache, for_threads)));
    rows = cut_into(rows.count, Blocks{wanted, std::max<std::size_t>(columns.parts(), 1)}.parts());
    rows.grain = std::min(rows.grain, tuning::tallest_tile);
  }
  if (columns.count != 0 && rows.parts() > SIZE_MAX / columns.parts()) {
    throw std::length_error("weft::tiles has more tiles than std::size_t can count");
  }
  return tiles;
}

Reduction::Reduction(Blocks asked) noexcept
    : blocks(for_reduction(asked)), groups(cut_into(blocks.parts(), tuning::most_reduction_parts)) {}

}  // namespace weft::detail

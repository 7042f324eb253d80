#pragma once

#include <cstddef>
#include <vector>

namespace weft::testing {

/// As `TileShape::least_prefetching_tiles`.
inline constexpr std::size_t prefetching_tiles = 256;

/// The elements in a device kernel's tile, found from where `scratch_bytes(elements)` grows.
template <class ScratchBytes>
std::size_t tile_size_from(ScratchBytes scratch_bytes) {
  std::vector<std::size_t> steps;
  for (std::size_t count = 1; steps.size() < 2; ++count) {
    if (scratch_bytes(count) != scratch_bytes(count - 1)) steps.push_back(count);
  }
  return steps[1] - steps[0];
}

}  // namespace weft::testing

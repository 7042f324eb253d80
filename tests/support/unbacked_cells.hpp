#pragma once

#include <cstddef>
#include <span>

namespace weft::testing {

/// Cells to declare and never to touch, at the same address in every run. Addresses seed the shape of an access map's
/// trees, and so its count of steps.
inline std::span<const int> unbacked_cells(std::size_t count) {
  return {reinterpret_cast<const int*>(0x10000000), count};
}

}  // namespace weft::testing

#pragma once

#include <cstddef>

namespace weft::detail::tuning {

inline constexpr std::size_t index_alignment = 16;
inline constexpr std::size_t blocks_per_thread = 32;
inline constexpr std::size_t widest_tile = 512;
inline constexpr std::size_t tallest_tile = 64;
inline constexpr std::size_t fewest_reduction_parts = 64;
inline constexpr std::size_t most_reduction_parts = 4096;

}  // namespace weft::detail::tuning

#pragma once

#include <cstddef>

namespace weft::kernels {

/// How many parts of that size cover the whole.
[[nodiscard]] constexpr std::size_t divided_up(std::size_t whole, std::size_t part) {
  return (whole + part - 1) / part;
}

[[nodiscard]] constexpr std::size_t rounded_up(std::size_t size, std::size_t unit) {
  return divided_up(size, unit) * unit;
}

}  // namespace weft::kernels

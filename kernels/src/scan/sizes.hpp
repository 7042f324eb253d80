#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace weft::kernels {

inline void require_equal_scan_sizes(std::size_t input, std::size_t output) {
  if (input == output) return;
  throw std::invalid_argument("cannot scan " + std::to_string(input) + " elements into a span of " +
                              std::to_string(output));
}

}  // namespace weft::kernels

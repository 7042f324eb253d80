#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace weft::kernels {

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> is_before;
  return !a.empty() && !b.empty() && is_before(a.data(), b.data() + b.size()) &&
         is_before(b.data(), a.data() + a.size());
}

}  // namespace weft::kernels

#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

inline constexpr std::size_t line_bytes = 64;

/// How many elements lie between `element` and the next that begins a cache line. Zero if it does so itself.
template <class T>
std::size_t elements_to_line(const T* element) {
  return -reinterpret_cast<std::uintptr_t>(element) % line_bytes / sizeof(T);
}

}  // namespace weft::kernels

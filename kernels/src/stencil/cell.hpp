#pragma once

#include <weft/kernels/stencil.hpp>

namespace weft::kernels {

template <class T>
inline constexpr T stencil_weight = static_cast<T>(0.8);

/// Every path adds in this order.
template <class T>
constexpr T stencil_value(T left, T right, T above, T below, T front, T back) {
  return stencil_weight<T> * (left + right + above + below + front + back);
}

/// The new value of an interior cell of a grid with these strides.
template <class T, class Stride>
constexpr T stencil_value_at(const T* cell, Stride row, Stride plane) {
  return stencil_value(*(cell - 1), *(cell + 1), *(cell - row), *(cell + row), *(cell - plane), *(cell + plane));
}

/// The same cell of three planes in a row, wherever each is kept.
template <class T>
struct ThreePlanes {
  [[nodiscard]] constexpr T value_at(std::size_t index, std::size_t row) const {
    const T* const cell = middle + index;
    return stencil_value(*(cell - 1), *(cell + 1), *(cell - row), *(cell + row), front[index], back[index]);
  }

  const T* front;
  const T* middle;
  const T* back;
};

constexpr bool is_interior(std::size_t index, std::size_t size) { return index > 0 && index + 1 < size; }

}  // namespace weft::kernels

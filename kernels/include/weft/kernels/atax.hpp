#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <concepts>
#include <cstddef>
#include <span>

// The steps of y = Aᵀ(A·x), for T = float or double. Long sums are kept in double, so the error does not grow with the
// matrix. `set` is one that this processor has.
namespace weft::kernels {

/// A row-major matrix, or a rectangle of one.
template <std::floating_point T>
struct MatrixView {
  const T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = columns;  ///< Elements from one row to the next.

  [[nodiscard]] constexpr const T* row(std::size_t index) const noexcept { return data + index * stride; }
  /// The rows, or the columns, from `begin` up to `end`.
  [[nodiscard]] constexpr MatrixView row_range(std::size_t begin, std::size_t end) const noexcept {
    return {row(begin), end - begin, columns, stride};
  }
  [[nodiscard]] constexpr MatrixView column_range(std::size_t begin, std::size_t end) const noexcept {
    return {data + begin, rows, end - begin, stride};
  }
};

/// sums += Aᵀ(A·x), reading each row from memory once. `x` and `sums` have an element for each column.
template <class T>
void add_atax(MatrixView<T> a, std::span<const T> x, std::span<double> sums,
              InstructionSet set = best_instruction_set()) noexcept;

/// dots = A·x.
template <class T>
void multiply_rows(MatrixView<T> a, std::span<const T> x, std::span<double> dots,
                   InstructionSet set = best_instruction_set()) noexcept;

/// sums += Aᵀ·weights.
template <class T>
void add_weighted_rows(MatrixView<T> a, std::span<const double> weights, std::span<double> sums,
                       InstructionSet set = best_instruction_set()) noexcept;

}  // namespace weft::kernels

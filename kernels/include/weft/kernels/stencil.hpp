#pragma once

#include <weft/kernels/instruction_set.hpp>
#include <weft/kernels/stores.hpp>

#include <concepts>
#include <cstddef>

// A step of the six-point stencil, for T = float or double: an interior cell becomes 0.8 times the sum of its
// neighbours, and a border cell keeps its value. Every function adds in the same order and so gives the same bits, NaN
// payloads aside.
namespace weft::kernels {

/// The planes from `first_plane` up to `end_plane` of one step. Both grids are whole, apart from each other, and
/// indexed [plane][row][column].
template <std::floating_point T>
struct StencilSlab {
  const T* input = nullptr;
  T* output = nullptr;
  std::size_t planes = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t first_plane = 0;
  std::size_t end_plane = planes;
};

/// The loop as anyone would write it, over the rows from `first_row` up to `end_row` of each plane.
template <class T>
void stencil_plain(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row) noexcept;

/// The same with the vectors of `set`, which this processor must have.
template <class T>
void stencil_vector(const StencilSlab<T>& slab, std::size_t first_row, std::size_t end_row,
                    Stores stores = Stores::cached, InstructionSet set = best_instruction_set()) noexcept;

}  // namespace weft::kernels

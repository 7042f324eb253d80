#pragma once

// NumPy's .npy format, versions 1 to 3.

#include "files/array.hpp"
#include "files/input_file.hpp"

#include <string>

namespace weft::workloads {

struct NpyHeader {
  ElementType type = ElementType::uint8;  ///< uint16 for half floats.
  bool is_half = false;
  bool is_swapped = false;
  bool is_fortran = false;
  Shape shape;
};

/// Looks at the first bytes without taking them.
[[nodiscard]] bool is_npy(InputStream& input);

/// The array in C order and this machine's byte order. Booleans become uint8, and half floats float.
[[nodiscard]] Array read_npy(InputStream& input);

/// The same in parts: the header, and then `count` > 0 entries of the first dimension. The input must stand at entry
/// `first`, or in Fortran order at the first value.
[[nodiscard]] NpyHeader read_npy_header(InputStream& input);
[[nodiscard]] Array read_npy_planes(InputStream& input, const NpyHeader& header, std::size_t first, std::size_t count);

/// What precedes the values of an array in C order.
[[nodiscard]] std::string npy_header(ElementType type, const Shape& shape);

}  // namespace weft::workloads

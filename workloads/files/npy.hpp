#pragma once

// NumPy's .npy format, versions 1 to 3.

#include "files/array.hpp"
#include "files/input_file.hpp"

#include <string>

namespace weft::workloads {

/// Looks at the first bytes without taking them.
[[nodiscard]] bool is_npy(InputStream& input);

/// The array in C order and this machine's byte order. Booleans become uint8, and half floats float.
[[nodiscard]] Array read_npy(InputStream& input);

/// What precedes the values of an array in C order.
[[nodiscard]] std::string npy_header(ElementType type, const Shape& shape);

}  // namespace weft::workloads

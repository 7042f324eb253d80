#pragma once

#include "files/array.hpp"
#include "files/npy.hpp"

#include <cstddef>
#include <string>

namespace weft::workloads {

/// Reads a grid of three dimensions a few planes at a time, with the values and the refusals of `read_array`.
class GridReader {
 public:
  /// A grid in Fortran order, or of 64-bit integers with no type asked for, is read more than once, and so cannot come
  /// from a pipe.
  GridReader(const std::string& path, ArrayRequest request);

  [[nodiscard]] const Shape& shape() const noexcept { return header_.shape; }
  [[nodiscard]] ElementType type() const noexcept { return type_; }
  /// How many planes are worth reading at once.
  [[nodiscard]] std::size_t planes_per_piece() const noexcept;

  /// The next `count` planes.
  [[nodiscard]] Array read(std::size_t count);

 private:
  void choose_type();
  void rewind(const char* why);

  InputStream input_;
  ArrayRequest request_;
  NpyHeader header_;
  std::optional<std::size_t> value_bytes_;  ///< Unknown for a pipe.
  ElementType type_ = ElementType::float32;
  std::size_t next_plane_ = 0;
};

}  // namespace weft::workloads

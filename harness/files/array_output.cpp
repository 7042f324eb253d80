#include "files/array.hpp"
#include "files/npy.hpp"
#include "files/number_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace weft::workloads {
namespace {

constexpr std::size_t longest_number = 32;

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equals_ignoring_case(path.substr(path.size() - extension.size()), extension);
}

/// The shortest text that reads back as the same value. Whole floats of everyday size get no exponent.
template <class T>
char* print(const std::byte* bytes, char* text) {
  T value{};
  std::memcpy(&value, bytes, sizeof(T));
  if constexpr (std::is_floating_point_v<T>) {
    if (std::abs(value) >= 1 && std::abs(value) < T{1e15F}) {
      return std::to_chars(text, text + longest_number, value, std::chars_format::fixed).ptr;
    }
  }
  return std::to_chars(text, text + longest_number, value).ptr;
}

/// A vector has a value a line, a matrix a row a line, and a grid a blank line after each plane but the last.
void write_text(OutputFile& file, ElementType type, const Shape& shape, std::span<const std::byte> bytes) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 18U;
  char separator = ' ';
  if (has_extension(file.path(), ".csv")) separator = ',';
  if (has_extension(file.path(), ".tsv")) separator = '\t';
  const auto printer = visit_any_type(type, []<class T>(T) { return &print<T>; });
  const std::size_t columns = shape.size() > 1 ? shape.back() : 1;
  const std::size_t plane_rows = shape.size() > 2 ? shape[shape.size() - 2] : 0;

  std::string piece(piece_bytes + longest_number + 2, '\0');
  char* end = piece.data();
  for (std::size_t column = 0, row = 0; !bytes.empty();) {
    end = printer(bytes.data(), end);
    bytes = bytes.subspan(size_of(type));
    if (++column < columns) {
      *end++ = separator;
    } else {
      *end++ = '\n';
      column = 0;
      if (++row == plane_rows && !bytes.empty()) {
        *end++ = '\n';
        row = 0;
      }
    }
    if (end >= piece.data() + piece_bytes || bytes.empty()) {
      file.write(std::string_view(piece.data(), end));
      end = piece.data();
    }
  }
}

void write_draft(OutputFile& file, ElementType type, const Shape& shape, std::span<const std::byte> bytes) {
  if (has_extension(file.path(), ".npy")) {
    file.write(npy_header(type, shape));
    file.write(bytes);
  } else {
    write_text(file, type, shape, bytes);
  }
}

}  // namespace

void write_array(OutputFile& file, ElementType type, const Shape& shape, std::span<const std::byte> bytes) {
  write_draft(file, type, shape, bytes);
  file.commit();
}

void begin_grid(OutputFile& file, ElementType type, const Shape& shape) {
  if (has_extension(file.path(), ".npy")) file.write(npy_header(type, shape));
}

void append_planes(OutputFile& file, const Array& planes, bool are_first) {
  if (has_extension(file.path(), ".npy")) return file.write(planes.bytes());
  if (!are_first) file.write("\n");
  write_text(file, planes.type(), planes.shape(), planes.bytes());
}

void draft_array(OutputFile& file, const Array& array) {
  write_draft(file, array.type(), array.shape(), array.bytes());
}

}  // namespace weft::workloads

#include "files/grid_reader.hpp"

#include "files/conversion.hpp"

#include <algorithm>
#include <utility>

namespace weft::workloads {
namespace {

constexpr std::size_t piece_values = std::size_t{1} << 20U;
/// Each piece of a grid in Fortran order takes a pass over the whole file.
constexpr std::size_t most_fortran_passes = 16;

}  // namespace

GridReader::GridReader(const std::string& path, ArrayRequest request) : input_(path), request_(std::move(request)) {
  require_listed_type(request_);
  if (!is_npy(input_)) refuse_file(input_.name(), "it is no .npy file, and text cannot have 3 dimensions");
  header_ = read_npy_header(input_);
  if (shape().size() != 3) {
    refuse_file(input_.name(), "its shape is " + shape_text(shape()) + ", but 3 dimensions are needed");
  }
  std::size_t bytes = size_of(header_.type);
  for (const std::size_t side : shape()) {
    if (__builtin_mul_overflow(bytes, std::max<std::size_t>(side, 1), &bytes)) {
      refuse_file(input_.name(), "its shape " + shape_text(shape()) + " is too large for any file");
    }
  }
  value_bytes_ = input_.bytes_left();
  choose_type();
}

std::size_t GridReader::planes_per_piece() const noexcept {
  const std::size_t least = header_.is_fortran ? shape()[0] / most_fortran_passes : 0;
  return std::max<std::size_t>({piece_values / std::max<std::size_t>(shape()[1] * shape()[2], 1), least, 1});
}

// Wide integers come as the first type that holds them all, which only their values can tell.
void GridReader::choose_type() {
  const ElementType stored = header_.is_half ? ElementType::float32 : header_.type;
  type_ = converted(Array(stored, {0}), request_).type();
  if (request_.type || is_floating(stored) || size_of(stored) < size_of(ElementType::int64)) return;
  const char* const why = "holds 64-bit integers and no type is asked for";
  rewind(why);
  while (next_plane_ < shape()[0] && shape()[1] * shape()[2] != 0) {
    type_ = std::max(type_, read(std::min(planes_per_piece(), shape()[0] - next_plane_)).type());
  }
  request_.type = type_;
  next_plane_ = 0;
  rewind(why);
}

void GridReader::rewind(const char* why) {
  if (!value_bytes_) {
    refuse_file(input_.name(), std::string("it ") + why + ", so several ranks need it as a file, not from a pipe");
  }
  input_.rewind_to_last(*value_bytes_);
}

Array GridReader::read(std::size_t count) {
  if (header_.is_fortran) rewind("is in Fortran order");
  const std::size_t first = std::exchange(next_plane_, next_plane_ + count);
  return converted(read_npy_planes(input_, header_, first, count), request_, first);
}

}  // namespace weft::workloads

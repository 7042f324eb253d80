#include "files/npy.hpp"

#include "files/number_text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace weft::workloads {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = std::size_t{1} << 16U;
constexpr std::size_t most_dimensions = 64;
constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's code for each ElementType.
constexpr std::array<std::string_view, 10> type_codes{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"};

/// Reads a Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
class HeaderParser {
 public:
  HeaderParser(std::string_view name, std::string_view text) : name_(name), rest_(text) {}

  NpyHeader parse() && {
    unsigned seen = 0;
    expect("{");
    while (!take("}")) {
      seen |= read_entry();
      if (!take(",") && !is_next("}")) refuse_damaged();
    }
    skip_blanks();
    if (seen != 7 || !rest_.empty()) refuse_damaged();
    return std::move(header_);
  }

 private:
  /// Returns a bit for its key.
  unsigned read_entry() {
    const std::string_view key = read_string();
    expect(":");
    if (key == "descr") {
      if (is_next("[")) refuse_file(name_, "it holds records; save one field as a plain array");
      read_type(read_string());
      return 1;
    }
    if (key == "fortran_order") {
      header_.is_fortran = take("True");
      if (!header_.is_fortran) expect("False");
      return 2;
    }
    if (key != "shape") refuse_damaged();
    read_shape();
    return 4;
  }

  void read_type(std::string_view description) {
    std::string_view code = description;
    const bool has_order = code.find_first_of("<>|=") == 0;
    header_.is_swapped = code.find_first_of("<>") == 0 && code.front() != own_order;
    if (has_order) code.remove_prefix(1);
    header_.is_half = code == "f2";
    if (header_.is_half) code = "u2";
    if (code == "b1") code = "u1";
    const auto* const found = std::ranges::find(type_codes, code);
    if (found == type_codes.end()) {
      refuse_file(name_, "its dtype " + quoted_excerpt(description) + " is not an integer or float of up to 64 bits");
    }
    header_.type = static_cast<ElementType>(found - type_codes.begin());
  }

  void read_shape() {
    header_.shape.clear();
    expect("(");
    while (!take(")")) {
      std::size_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc{} || header_.shape.size() == most_dimensions) refuse_damaged();
      header_.shape.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2.
      if (!take(",") && !is_next(")")) refuse_damaged();
    }
  }

  std::string_view read_string() {
    if (!is_next("'") && !is_next("\"")) refuse_damaged();
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) refuse_damaged();
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool is_next(std::string_view token) {
    skip_blanks();
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!is_next(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_damaged();
  }

  [[noreturn]] void refuse_damaged() const {
    refuse_file(name_, "its .npy header is damaged at " + (rest_.empty() ? "the end" : quoted_excerpt(rest_)));
  }

  std::string_view name_;
  std::string_view rest_;
  NpyHeader header_;
};

std::string take_header_bytes(InputStream& input, std::size_t count) {
  std::string bytes(count, '\0');
  if (input.read(std::as_writable_bytes(std::span(bytes))) < count) {
    refuse_file(input.name(), "the file is cut off in its .npy header");
  }
  return bytes;
}

NpyHeader read_header(InputStream& input) {
  const unsigned version = static_cast<unsigned char>(take_header_bytes(input, magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) {
    refuse_file(input.name(), "it is .npy version " + std::to_string(version) + ", and only 1 to 3 are known");
  }
  const std::string field = take_header_bytes(input, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = field.size(); i-- > 0;) length = length << 8U | static_cast<unsigned char>(field[i]);
  if (length > most_header_bytes) refuse_file(input.name(), "its .npy header is longer than 64 KiB");
  return HeaderParser(input.name(), take_header_bytes(input, length)).parse();
}

[[noreturn]] void refuse_cut_off(const InputStream& input, const NpyHeader& header, std::size_t bytes) {
  refuse_file(input.name(), "the file is cut off: it has " + std::to_string(bytes / size_of(header.type)) + " of its " +
                                shape_text(header.shape) + " values");
}

void require_end(InputStream& input, const NpyHeader& header) {
  if (input.peek(1).empty()) return;
  refuse_file(input.name(), "more data follows its " + shape_text(header.shape) + " values; save one array a file");
}

/// `before` bytes of the values have been read.
void read_values(InputStream& input, const NpyHeader& header, std::span<std::byte> bytes, std::size_t before) {
  if (const std::size_t count = input.read(bytes); count < bytes.size()) refuse_cut_off(input, header, before + count);
}

/// Reads all the values, in lines along the first dimension, and keeps a part of each line.
void read_fortran_planes(InputStream& input, const NpyHeader& header, std::size_t first, Array& planes) {
  constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;
  const std::size_t size = size_of(header.type);
  const std::size_t line_bytes = header.shape.front() * size;
  const std::size_t kept_bytes = planes.shape().front() * size;
  const std::size_t lines = planes.bytes().size() / kept_bytes;
  const std::size_t lines_at_once = std::max<std::size_t>(buffer_bytes / line_bytes, 1);
  std::vector<std::byte> buffer(lines_at_once * line_bytes);
  for (std::size_t line = 0; line < lines; ++line) {
    const std::size_t place = line % lines_at_once * line_bytes;
    if (place == 0) {
      read_values(input, header, {buffer.data(), std::min(lines_at_once, lines - line) * line_bytes},
                  line * line_bytes);
    }
    std::memcpy(&planes.bytes()[line * kept_bytes], &buffer[place + first * size], kept_bytes);
  }
}

/// Calls `visitor` with a type of that size whose copies keep every bit.
template <class Visitor>
void visit_width(std::size_t bytes, Visitor visitor) {
  if (bytes == 1) visitor(std::array<std::byte, 1>{});
  if (bytes == 2) visitor(std::array<std::byte, 2>{});
  if (bytes == 4) visitor(std::array<std::byte, 4>{});
  if (bytes == 8) visitor(std::array<std::byte, 8>{});
}

void swap_bytes(Array& array) {
  const std::span<std::byte> bytes = array.bytes();
  visit_width(size_of(array.type()), [&]<class Item>(Item) {
    for (auto item = bytes.begin(); item != bytes.end(); item += sizeof(Item)) std::reverse(item, item + sizeof(Item));
  });
}

/// Where element `index` of the dimensions between the first and the last lies in Fortran order.
std::size_t fortran_index(const Shape& shape, std::size_t index) {
  std::size_t result = 0;
  for (std::size_t axis = shape.size() - 2; axis > 0; --axis) {
    result = result * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return result;
}

/// Transposes the first and last dimensions in strips, so that both sides use whole cache lines.
Array in_c_order(const Array& fortran) {
  constexpr std::size_t strip = 32;
  const Shape& shape = fortran.shape();
  Array result(fortran.type(), shape, fortran.name());
  const std::size_t first = shape.front();
  const std::size_t last = shape.back();
  const std::size_t middle = result.size() / first / last;
  visit_width(size_of(result.type()), [&]<class Item>(Item) {
    for (std::size_t m = 0; m < middle; ++m) {
      const std::byte* const from = fortran.bytes().data() + fortran_index(shape, m) * first * sizeof(Item);
      std::byte* const to = result.bytes().data() + m * last * sizeof(Item);
      for (std::size_t begin = 0; begin < last; begin += strip) {
        for (std::size_t i = 0; i < first; ++i) {
          for (std::size_t k = begin; k < std::min(begin + strip, last); ++k) {
            std::memcpy(to + (i * middle * last + k) * sizeof(Item), from + (k * middle * first + i) * sizeof(Item),
                        sizeof(Item));
          }
        }
      }
    }
  });
  return result;
}

float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10U & 31;
  const int fraction = bits & 1023;
  float value = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  if (exponent == 31) value = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  return bits >> 15U == 0 ? value : -value;
}

Array from_halves(const Array& halves) {
  Array floats(ElementType::float32, halves.shape(), halves.name());
  std::ranges::transform(halves.values<std::uint16_t>(), floats.values<float>().begin(), from_half);
  return floats;
}

Array decoded(Array array, const NpyHeader& header) {
  if (header.is_swapped) swap_bytes(array);
  if (header.is_fortran && header.shape.size() > 1 && array.size() > 0) array = in_c_order(array);
  if (header.is_half) array = from_halves(array);
  return array;
}

}  // namespace

bool is_npy(InputStream& input) { return input.peek(magic.size()) == magic; }

NpyHeader read_npy_header(InputStream& input) {
  NpyHeader header = read_header(input);
  if (std::ranges::count(header.shape, 0) != 0) {
    require_end(input, header);
  } else if (const std::optional<std::size_t> left = input.bytes_left()) {
    std::size_t room = *left / size_of(header.type);
    for (const std::size_t extent : header.shape) room /= extent;
    if (room == 0) refuse_cut_off(input, header, *left);
  }
  return header;
}

Array read_npy(InputStream& input) {
  const NpyHeader header = read_npy_header(input);
  Array array(header.type, header.shape, input.name());
  read_values(input, header, array.bytes(), 0);
  require_end(input, header);
  return decoded(std::move(array), header);
}

Array read_npy_planes(InputStream& input, const NpyHeader& header, std::size_t first, std::size_t count) {
  Shape shape = header.shape;
  shape.front() = count;
  Array planes(header.type, shape, input.name());
  if (header.is_fortran) {
    read_fortran_planes(input, header, first, planes);
  } else {
    read_values(input, header, planes.bytes(), planes.bytes().size() / count * first);
  }
  if (first + count == header.shape.front()) require_end(input, header);
  return decoded(std::move(planes), header);
}

std::string npy_header(ElementType type, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  std::string text = "{'descr': '";
  text += size_of(type) == 1 ? '|' : own_order;
  text += type_codes.at(static_cast<std::size_t>(type));
  text += "', 'fortran_order': False, 'shape': (";
  for (std::size_t i = 0; i < shape.size(); ++i) text += (i > 0 ? ", " : "") + std::to_string(shape[i]);
  text += shape.size() == 1 ? ",), }" : "), }";
  text.append(alignment - 1 - (magic.size() + 4 + text.size()) % alignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xFFU),
                                       static_cast<char>(text.size() >> 8U)};
  return std::string(magic) + version_and_length + text;
}

}  // namespace weft::workloads

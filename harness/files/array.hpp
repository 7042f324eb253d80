#pragma once

// The one reader and writer of users' vectors, matrices and grids. A command reads:
//
//   OutputFile output(arguments.text("--output"));  // Fails before the work, not after.
//   Array data = read_array(arguments.text("--input"),
//                           {.types = types_of<std::int32_t, float>, .type = wanted_type(arguments), .rank = 1});
//   data.visit<std::int32_t, float>([&]<class T>(std::span<T> values) { ... });
//   write_array(output, data);

#include "files/element_type.hpp"
#include "files/input_file.hpp"
#include "files/output_file.hpp"
#include "interface/arguments.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::workloads {

/// The slowest dimension first.
using Shape = std::vector<std::size_t>;

/// Such as "3 x 4".
[[nodiscard]] std::string shape_text(const Shape& shape);

/// Numbers of one type in C order, aligned to a cache line.
class Array {
 public:
  Array() = default;
  /// The values start out indeterminate. Throws an InputError, with `name` in it, if they do not fit in free memory.
  Array(ElementType type, Shape shape, std::string name = "the result");

  /// The file it came from, for messages.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] ElementType type() const noexcept { return type_; }
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  [[nodiscard]] std::span<std::byte> bytes() noexcept { return {bytes_.get(), size_ * size_of(type_)}; }
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return {bytes_.get(), size_ * size_of(type_)}; }

  /// Throws `std::logic_error` unless `T` is the array's type.
  template <class T>
  [[nodiscard]] std::span<T> values() {
    expect(type_of<T>);
    return {reinterpret_cast<T*>(bytes_.get()), size_};
  }
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    expect(type_of<T>);
    return {reinterpret_cast<const T*>(bytes_.get()), size_};
  }

  /// Calls `visitor(values<T>())` for the array's type, which is one of `Types`.
  template <class... Types, class Visitor>
  decltype(auto) visit(Visitor&& visitor) {
    return visit_type<Types...>(type_, [&]<class T>(T) -> decltype(auto) { return visitor(values<T>()); });
  }
  template <class... Types, class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    return visit_type<Types...>(type_, [&]<class T>(T) -> decltype(auto) { return visitor(values<T>()); });
  }

  /// Keeps the first values. Throws `std::logic_error` if `shape` has more than the array.
  void reshape(Shape shape);

 private:
  struct Release {
    void operator()(std::byte* bytes) const noexcept;
  };

  void expect(ElementType type) const;

  std::string name_;
  ElementType type_ = ElementType::int32;
  Shape shape_{0};
  std::size_t size_ = 0;
  std::unique_ptr<std::byte, Release> bytes_;
};

template <class... Types>
constexpr std::array<ElementType, sizeof...(Types)> types_of{type_of<Types>...};

/// What a command can work on.
struct ArrayRequest {
  /// The array comes in one of these: text in the first, and a .npy file in its own or else one that holds its values
  /// exactly. Floats are rounded only where `type` is set or just one type is listed.
  std::span<const ElementType> types;
  /// Converts to this one. An InputError if it is not among `types`.
  std::optional<ElementType> type{};
  /// The number of dimensions, or 0 for any. One row or one column counts as a vector. Text has one or two.
  std::size_t rank = 0;
  bool allows_non_finite = false;    ///< NaN and infinities.
  std::string type_flag = "--type";  ///< The option that sets `type`, for messages.
  /// The name or number of the one column to read. Empty if `--column` is not given, and unset if it does not apply.
  std::optional<std::string> column{};
};

/// Throws an InputError if the type that it asks for is not among its types.
void require_listed_type(const ArrayRequest& request);

/// Throws an InputError if both options name standard input, which can be read only once.
void require_separate_inputs(const Arguments& arguments, const std::string& one, const std::string& other);

/// The option `--type`, with no default.
[[nodiscard]] Option type_option(std::span<const ElementType> types);
[[nodiscard]] std::optional<ElementType> wanted_type(const Arguments& arguments, const std::string& flag = "--type");

/// The option `--column`, which applies to the files that `of` names.
[[nodiscard]] Option column_option(const std::string& of);
[[nodiscard]] std::string wanted_column(const Arguments& arguments);

/// Reads .npy or text, told apart by content (docs/files.md has the rules). "-" is standard input. Whatever is
/// malformed, out of range or too large is an InputError that names the file, the line or index, and the cause.
[[nodiscard]] Array read_array(const std::string& path, const ArrayRequest& request);
[[nodiscard]] Array parse_array(InputFile file, const ArrayRequest& request);

/// Writes and commits: .npy if the file's name ends so, else text that reads back to the same values.
void write_array(OutputFile& file, ElementType type, const Shape& shape, std::span<const std::byte> bytes);

inline void write_array(OutputFile& file, const Array& array) {
  write_array(file, array.type(), array.shape(), array.bytes());
}

/// Writes and leaves the commit to the caller, so that several files are all written before any replaces an old one.
void draft_array(OutputFile& file, const Array& array);

/// The same for a grid that comes a few planes at a time.
void begin_grid(OutputFile& file, ElementType type, const Shape& shape);
void append_planes(OutputFile& file, const Array& planes, bool are_first);

template <class T>
void write_array(OutputFile& file, std::span<T> vector) {
  write_array(file, type_of<std::remove_const_t<T>>, {vector.size()}, std::as_bytes(vector));
}

}  // namespace weft::workloads

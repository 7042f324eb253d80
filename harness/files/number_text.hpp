#pragma once

#include "files/element_type.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::workloads {

/// What the text of a cell says, in any locale.
struct NumberText {
  enum class Kind : std::uint8_t { number, not_finite, out_of_range, fractional, other };

  /// The decimal mark that it has.
  enum class Mark : std::uint8_t {
    none,
    point,
    point_or_thousands,  ///< As in 1.234; `value` takes it for a decimal point.
    comma,
    comma_or_thousands,  ///< As in 1,234; `value` takes it for a decimal comma.
  };

  Kind kind = Kind::other;
  Mark mark = Mark::none;
  double value = 0;
};

[[nodiscard]] NumberText read_number(std::string_view cell);

[[nodiscard]] inline bool is_number(std::string_view cell) { return read_number(cell).kind != NumberText::Kind::other; }

/// Reads a cell as one type: exactly for an integer, rounded once for a float. What it stores to `value` counts if
/// the kind is `number`, or `not_finite` and the type a float. NumberText::value does not count.
using CellReader = NumberText (*)(std::string_view cell, std::byte* value);
[[nodiscard]] CellReader cell_reader(ElementType type);

/// Whether `word` is a number, a mistyped one or the sign of a missing one, rather than part of a title.
[[nodiscard]] bool resembles_number(std::string_view word);

/// In a title these are punctuation or prose. In the place of a number, they stand for a missing one.
[[nodiscard]] bool is_placeholder(std::string_view word);

/// Whether `text` begins with what a spreadsheet shows for a failed formula, such as #N/A.
[[nodiscard]] bool begins_with_formula_error(std::string_view text);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Compares ASCII letters without regard to case.
[[nodiscard]] bool equals_ignoring_case(std::string_view a, std::string_view b);

}  // namespace weft::workloads

#include "files/number_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>

namespace weft::workloads {
namespace {

using Kind = NumberText::Kind;
using Mark = NumberText::Mark;

constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Without a plus sign, a decimal comma or Fortran's exponent.
std::string in_c_spelling(std::string_view cell) {
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  for (char& c : text) {
    if (c == ',') c = '.';
    if (lower_case(c) == 'd') c = 'e';
  }
  return text;
}

/// `mark` is the place of a point or a comma.
bool may_group_thousands(std::string_view text, std::size_t mark) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  return text.size() == mark + 4 && mark > first && mark <= first + 3 && text[first] != '0' &&
         std::ranges::all_of(text.substr(mark + 1), is_digit);
}

Mark point_in(std::string_view text) {
  const std::size_t point = std::ranges::find(text, '.') - text.begin();
  if (point == text.size()) return Mark::none;
  return may_group_thousands(text, point) ? Mark::point_or_thousands : Mark::point;
}

NumberText read_c_number(std::string_view text) {
  NumberText number;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc::result_out_of_range) {
    // `from_chars` does not say whether it is too large or too small. The latter rounds to zero.
    static auto* const c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    number.value = strtod_l(std::string(text).c_str(), nullptr, c_locale);
    number.kind = std::isfinite(number.value) ? Kind::number : Kind::out_of_range;
  } else {
    number.kind = std::isfinite(number.value) ? Kind::number : Kind::not_finite;
  }
  number.mark = point_in(text);
  return number;
}

bool is_date_or_time(std::string_view word) {
  if (!is_digit(word.front()) || word.find('.') < 8) return false;
  const auto thrice_parted = [&](char c) { return std::ranges::count(word, c) == 2 && word.size() >= 8; };
  return word.find(':') != std::string_view::npos || thrice_parted('-') || thrice_parted('/');
}

/// The magnitude of a well-formed number such as "-1.25e3", from its digits, since a double has too few.
Kind read_magnitude(std::string_view text, std::uint64_t& magnitude) {
  const std::size_t e = std::min(text.find_first_of("eE"), text.size());
  std::int64_t exponent = 0;
  if (e < text.size()) {
    // Only a negative exponent can be too long here, unless the number is 0.
    constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min() / 2;
    exponent = least;
    std::from_chars(&text[e + (text[e + 1] == '+' ? 2 : 1)], text.data() + text.size(), exponent);
    exponent = std::max(exponent, least);
  }
  text = text.substr(0, e);
  magnitude = 0;
  const std::size_t last = text.find_last_of("123456789");
  if (last == std::string_view::npos) return Kind::number;
  const std::size_t point = std::min(text.find('.'), text.size());
  exponent += static_cast<std::int64_t>(point - last) - (point > last ? 1 : 0);
  if (exponent < 0) return Kind::fractional;
  bool overflows = false;
  const auto append = [&](unsigned digit) {
    overflows |= __builtin_mul_overflow(magnitude, 10U, &magnitude);
    overflows |= __builtin_add_overflow(magnitude, digit, &magnitude);
  };
  for (const char c : text.substr(0, last + 1)) {
    if (is_digit(c)) append(c - '0');
  }
  for (; exponent > 0 && !overflows; --exponent) append(0);
  return overflows ? Kind::out_of_range : Kind::number;
}

/// For a cell that `std::from_chars` does not take as it stands.
template <class T>
NumberText read_unusual(std::string_view cell, T& value) {
  NumberText number = read_number(cell);
  if (number.kind == Kind::other || number.kind == Kind::out_of_range) return number;
  const std::string text = in_c_spelling(cell);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) return number;
    if (std::abs(number.value) > 1) number.kind = Kind::out_of_range;
    value = std::signbit(number.value) ? -T{} : T{};
  } else if (number.kind == Kind::number) {
    std::uint64_t magnitude = 0;
    number.kind = read_magnitude(text, magnitude);
    const bool overflows = text.starts_with('-') ? __builtin_sub_overflow(0, magnitude, &value)
                                                 : __builtin_add_overflow(0, magnitude, &value);
    if (overflows && number.kind == Kind::number) number.kind = Kind::out_of_range;
  }
  return number;
}

template <class T>
NumberText read_cell(std::string_view cell, std::byte* place) {
  T value{};
  NumberText number{.kind = Kind::number};
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc{} || end != cell.data() + cell.size()) {
    number = read_unusual(cell, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) number.kind = Kind::not_finite;
    number.mark = point_in(cell);
  }
  std::memcpy(place, &value, sizeof(T));
  return number;
}

}  // namespace

CellReader cell_reader(ElementType type) {
  return visit_any_type(type, []<class T>(T) { return &read_cell<T>; });
}

NumberText read_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  NumberText number = read_c_number(cell);
  if (number.kind != Kind::other) return number;

  if (cell.starts_with('+')) return {};
  number = read_c_number(in_c_spelling(cell));
  if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
    number.mark = may_group_thousands(cell, comma) ? Mark::comma_or_thousands : Mark::comma;
  }
  return number;
}

bool resembles_number(std::string_view word) {
  constexpr std::array<std::string_view, 8> missing{"NA", "N/A", "n.a.", "<NA>", "null", "nil", "None", "?"};
  if (read_number(word).kind != Kind::other || begins_with_formula_error(word)) return true;
  if (std::ranges::any_of(missing, [&](std::string_view sign) { return equals_ignoring_case(word, sign); })) {
    return true;
  }
  if (std::ranges::none_of(word, is_digit) || is_date_or_time(word)) return false;

  // A name such as x1 begins with a letter, and has no decimals. O and l are typed for 0 and 1.
  const char first = lower_case(word.front());
  if (first < 'a' || first > 'z') return true;
  const NumberText rest = read_number(word.substr(1));
  return rest.kind == Kind::number && (rest.mark != Mark::none || first == 'o' || first == 'l');
}

bool is_placeholder(std::string_view word) {
  constexpr std::array<std::string_view, 5> placeholders{"-", "--", "\u2014", ".", "missing"};
  return std::ranges::any_of(placeholders, [&](std::string_view sign) { return equals_ignoring_case(word, sign); });
}

bool begins_with_formula_error(std::string_view text) {
  constexpr std::array<std::string_view, 14> errors{"#N/A",    "#DIV/0!", "#VALUE!", "#REF!",   "#NAME?",
                                                    "#NUM!",   "#NULL!",  "#NV",     "#WERT!",  "#ZAHL!",
                                                    "#BEZUG!", "#SPILL!", "#ERROR!", "#VALEUR!"};
  if (std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); })) return true;
  // A cell too narrow for its number, with the next cell's after it.
  const std::string_view next = text.substr(std::min(text.size(), text.find_first_not_of('#')));
  return text.starts_with("###") && next.size() > 1 && next.find_first_of("\t,;") == 0 &&
         (is_digit(next[1]) || next[1] == '-');
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

}  // namespace weft::workloads

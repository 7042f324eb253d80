#include "files/number_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace weft::workloads {
namespace {

using Kind = NumberText::Kind;
using Mark = NumberText::Mark;

constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

NumberText read_c_number(std::string_view text) {
  NumberText number;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  if (error == std::errc::result_out_of_range) {
    number.kind = Kind::out_of_range;
  } else {
    number.kind = std::isfinite(number.value) ? Kind::number : Kind::not_finite;
  }
  if (std::ranges::find(text, '.') != text.end()) number.mark = Mark::point;
  return number;
}

bool may_group_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.front() != '0' && text.size() == comma + 4 &&
         std::ranges::all_of(text.substr(comma + 1), is_digit);
}

bool is_date_or_time(std::string_view word) {
  if (!is_digit(word.front()) || word.find('.') < 8) return false;
  const auto thrice_parted = [&](char c) { return std::ranges::count(word, c) == 2 && word.size() >= 8; };
  return word.find(':') != std::string_view::npos || thrice_parted('-') || thrice_parted('/');
}

}  // namespace

NumberText read_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  NumberText number = read_c_number(cell);
  if (number.kind != Kind::other) return number;

  // A decimal comma, or Fortran's exponent.
  std::string respelled(cell);
  for (char& c : respelled) {
    if (c == ',') c = '.';
    if (lower_case(c) == 'd') c = 'e';
  }
  number = read_c_number(respelled);
  if (cell.find(',') != std::string_view::npos) {
    number.mark = may_group_thousands(cell) ? Mark::comma_or_thousands : Mark::comma;
  }
  return number;
}

bool resembles_number(std::string_view word) {
  constexpr std::array<std::string_view, 5> missing{"NA", "N/A", "null", "None", "?"};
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

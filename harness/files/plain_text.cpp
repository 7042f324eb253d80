#include "files/plain_text.hpp"

#include "files/number_text.hpp"
#include "files/other_formats.hpp"
#include "files/text_encoding.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace weft::workloads {
namespace {

struct Respelling {
  std::string_view from;
  std::string_view to;
};

constexpr std::array<Respelling, 11> respellings{{
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\uFEFF", ""},  // The byte-order mark, also in the middle of files that were joined.
    {"\u00A0", " "},
    {"\u202F", " "},
    {"\u2009", " "},
    {"\u3000", " "},
    {"\u2212", "-"},
    {"\u2013", "-"},
    {"\u201C", "\""},
    {"\u201D", "\""},
}};

/// A typographic space before exactly three digits may group thousands, so it must not become a separator.
bool groups_digits(std::string_view before, std::string_view after) {
  const auto digits = std::ranges::find_if_not(after, is_digit) - after.begin();
  return !before.empty() && is_digit(before.back()) && digits == 3;
}

/// The ASCII character whose full-width form, U+FF01 to U+FF5E, begins `text`; else 0.
char narrow_form(std::string_view text) {
  const std::string_view first = text.substr(0, 3);
  if (first.size() < 3 || first < "\uFF01" || first > "\uFF5E") return 0;
  const auto bits = [&](std::size_t i) { return static_cast<unsigned char>(first[i]) - 0x80; };
  return bits(2) >= 0 && bits(2) < 64 ? static_cast<char>(bits(1) % 4 * 64 + bits(2) + ' ') : '\0';
}

/// In place, since no replacement is longer than what it replaces.
void respell(std::string& text) {
  const auto is_special = [](char c) { return c == '\r' || static_cast<unsigned char>(c) > 0x7F; };
  std::size_t size = std::ranges::find_if(text, is_special) - text.begin();
  for (std::string_view rest = std::string_view(text).substr(size); !rest.empty();) {
    const Respelling* found = respellings.end();
    if (is_special(rest.front())) {
      if (const char narrow = narrow_form(rest); narrow != 0) {
        text[size++] = narrow;
        rest.remove_prefix(3);
        continue;
      }
      found = std::ranges::find_if(respellings, [&](const Respelling& each) { return rest.starts_with(each.from); });
    }
    if (found == respellings.end() ||
        (found->to == " " && groups_digits({text.data(), size}, rest.substr(found->from.size())))) {
      text[size++] = rest.front();
      rest.remove_prefix(1);
    } else {
      for (const char c : found->to) text[size++] = c;
      rest.remove_prefix(found->from.size());
    }
  }
  text.resize(size);
}

}  // namespace

std::string plain_text(InputFile file) {
  refuse_other_formats(file.name, file.bytes);
  std::string text = decoded(file.name, std::move(file.bytes));
  respell(text);
  refuse_other_formats(file.name, text);
  if (text.ends_with('\x1A')) text.pop_back();  // The end-of-file mark of DOS.
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    refuse_line(file.name, std::ranges::count(std::string_view(text).substr(0, zero), '\n') + 1,
                "binary data, not text; save a spreadsheet as CSV, and unpack a compressed file");
  }
  return text;
}

}  // namespace weft::workloads

#include "files/text_encoding.hpp"

#include "files/number_text.hpp"
#include "files/other_formats.hpp"
#include "interface/errors.hpp"

#include <iconv.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace weft::workloads {
namespace {

/// What ICU finds. Null for 8-bit text, whose kind does not matter: numbers are spelled alike in all of them.
const char* encoding_of(std::string_view bytes) {
  constexpr std::size_t sample = 30;  // All that the detector reads for UTF-16.
  constexpr int by_chance = 20;       // Its confidence in UTF-16 for 8-bit text with one stray zero.
  UErrorCode error = U_ZERO_ERROR;
  const auto size = static_cast<std::int32_t>(std::min(bytes.size(), sample));
  if (const char* const marked = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &error)) return marked;

  // It knows UTF-16 by Latin characters, so it gets the numbers at the end and not a title.
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&error));
  ucsdet_setText(detector.getAlias(), bytes.data() + (bytes.size() - size) / 2 * 2, size, &error);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &error);
  for (const UCharsetMatch* const match : std::span(matches, count)) {
    const char* const name = ucsdet_getName(match, &error);
    if (std::string_view(name).starts_with("UTF-16") && ucsdet_getConfidence(match, &error) > by_chance) return name;
  }
  return nullptr;
}

std::string to_utf8(InputFile& file, const char* encoding) {
  std::string text(file.bytes.size() / 2 * 3, '\0');
  char* in = file.bytes.data();
  char* out = text.data();
  std::size_t in_left = file.bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(file.name + ": this system cannot read " + encoding + "; save the file as UTF-8");
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left != 0) {
    refuse_line(file.name, std::ranges::count(text, '\n') + 1,
                std::string("the ") + encoding + " text is cut off or damaged");
  }
  return text;
}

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
  const char* const encoding = encoding_of(file.bytes);
  const bool is_narrow = encoding == nullptr || std::string_view(encoding) == "UTF-8";
  std::string text = is_narrow ? std::move(file.bytes) : to_utf8(file, encoding);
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

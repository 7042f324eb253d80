#include "files/text_encoding.hpp"

#include "files/input_file.hpp"

#include <iconv.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace weft::workloads {
namespace {

/// What ICU finds, with UTF-8 standing for all 8-bit text.
std::string encoding_of(const std::string& bytes) {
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
  return "UTF-8";
}

}  // namespace

std::string decoded(std::string_view name, std::string bytes) {
  const std::string encoding = encoding_of(bytes);
  if (encoding == "UTF-8") return bytes;
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    refuse_file(name, "this system cannot read " + encoding + "; save the file as UTF-8");
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left != 0) {
    refuse_line(name, std::ranges::count(text, '\n') + 1, "the " + encoding + " text is cut off or damaged");
  }
  return text;
}

}  // namespace weft::workloads

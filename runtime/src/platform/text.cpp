#include "platform/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace weft::detail {
namespace {

/// The length of the printable character that `text` begins with, or zero.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length == 0) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  if (length == 1 || length > std::min<std::size_t>(4, text.size())) return 0;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if (std::countl_one(byte(at)) != 1) return 0;
    code = code << 6 | (byte(at) & 0x3fU);
  }
  constexpr std::array<char32_t, 3> least{0xa0, 0x800, 0x10000};  // Below 0xa0 are more control characters.
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length - 2] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
  std::string result;
  while (!text.empty()) {
    if (result.size() >= limit) return result + "...";
    const std::size_t length = printable_length(text);
    result += length != 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string duration_text(std::chrono::duration<double, std::nano> duration) {
  double value = duration.count() / 1000;
  const char* unit = " µs";
  for (const char* larger : {" ms", " s"}) {
    if (value < 1000) break;
    value /= 1000;
    unit = larger;
  }
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, 1).ptr;
  return std::string(digits.data(), end) + unit;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

}  // namespace weft::detail

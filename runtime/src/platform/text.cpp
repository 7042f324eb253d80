#include "platform/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>

namespace weft::detail {
namespace {

/// The length of the printable character that `text` begins with, or zero.
std::size_t printable_length(std::string_view text) {
  if (text[0] >= ' ' && text[0] <= '~') return 1;  // A trace passes every launch's name through here.
  std::array<char8_t, 4> bytes{};
  const char8_t* const end = bytes.data() + text.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
  std::mbstate_t state{};
  const char8_t* next = nullptr;
  char32_t code = 0;
  char32_t* after_code = nullptr;
  std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .in(state, bytes.data(), end, next, &code, &code + 1, after_code);
  const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;  // GCC 12 lets these through.
  return is_control || is_surrogate ? 0 : next - bytes.data();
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

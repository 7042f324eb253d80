#include "platform/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace weft::detail {
namespace {

/// Reads UTF-8 through the C library, whatever the locale.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() {
    if (is_open()) iconv_close(converter_);
  }

  /// The length of the printable character that `text` begins with, or zero.
  std::size_t printable_length(std::string_view text) {
    if (const auto byte = static_cast<unsigned char>(text[0]); byte < 0x80) return byte >= ' ' && byte != 0x7f ? 1 : 0;
    if (!is_open()) converter_ = iconv_open("WCHAR_T", "UTF-8");
    if (!is_open()) return 0;
    std::array<char, 4> bytes{};
    std::size_t left = text.copy(bytes.data(), bytes.size());
    char* in = bytes.data();
    char32_t code = 0;
    char* out = reinterpret_cast<char*>(&code);
    std::size_t room = sizeof(code);
    iconv(converter_, &in, &left, &out, &room);
    return code >= 0xa0 && code <= 0x10ffff ? in - bytes.data() : 0;  // Below 0xa0 are more control characters.
  }

 private:
  [[nodiscard]] bool is_open() const {
    return converter_ != nullptr && reinterpret_cast<std::intptr_t>(converter_) != -1;
  }

  iconv_t converter_ = nullptr;
};

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
  Decoder decoder;
  std::string result;
  while (!text.empty()) {
    if (result.size() >= limit) return result + "...";
    const std::size_t length = decoder.printable_length(text);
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

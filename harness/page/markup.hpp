#pragma once

#include <string>
#include <string_view>

namespace weft::harness {

/// Text that stays text inside an HTML or SVG element, or a quoted attribute.
[[nodiscard]] inline std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += "&#" + std::to_string(static_cast<int>(c)) + ";";
    }
  }
  return result;
}

}  // namespace weft::harness

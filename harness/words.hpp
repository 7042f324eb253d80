#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace weft::harness {

using Words = std::vector<std::string>;

/// "a, b, c".
template <class Range>
[[nodiscard]] std::string joined(const Range& words, std::string_view separator = ", ") {
  std::string text;
  for (const auto& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

inline void add_once(Words& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

}  // namespace weft::harness

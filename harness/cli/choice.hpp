#pragma once

#include "interface/arguments.hpp"
#include "interface/errors.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace weft::harness {

/// "a, b, c".
template <class Words>
[[nodiscard]] std::string joined(const Words& words, std::string_view separator = ", ") {
  std::string text;
  for (const auto& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

inline void add_once(std::vector<std::string>& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

/// The place of an option's value among `names`. Throws an InputError that lists them.
[[nodiscard]] inline std::size_t choice(const workloads::Arguments& arguments, std::string_view key,
                                        std::initializer_list<std::string_view> names) {
  const std::string& value = arguments.text(key);
  const auto* found = std::ranges::find(names, value);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw workloads::InputError(std::string(key) + " must be one of " + joined(names) + ", not '" + value + "'");
}

}  // namespace weft::harness

#pragma once

#include "interface/arguments.hpp"
#include "interface/errors.hpp"
#include "words.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace weft::harness {

/// The place of an option's value among `names`. Throws an InputError that lists them.
[[nodiscard]] inline std::size_t choice(const workloads::Arguments& arguments, std::string_view key,
                                        std::initializer_list<std::string_view> names) {
  const std::string& value = arguments.text(key);
  const auto* found = std::ranges::find(names, value);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw workloads::InputError(std::string(key) + " must be one of " + joined(names) + ", not '" + value + "'");
}

}  // namespace weft::harness

#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace weft::harness {

/// An empty variable counts as unset, as it does in the library.
[[nodiscard]] inline std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace weft::harness

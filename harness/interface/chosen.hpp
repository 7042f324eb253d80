#pragma once

#include "interface/errors.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::workloads {

/// What `name`, the value of `option`, stands for. Throws an InputError that lists the choices.
template <class T>
[[nodiscard]] T chosen(std::string_view option, std::string_view name,
                       const std::vector<std::pair<std::string_view, T>>& choices) {
  std::string names;
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
    names += names.empty() ? "" : known == choices.back().first ? " or " : ", ";
    names += known;
  }
  throw InputError(std::string(option) + " must be " + names + ", not '" + std::string(name) + "'");
}

}  // namespace weft::workloads

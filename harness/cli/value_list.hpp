#pragma once

#include "interface/arguments.hpp"
#include "interface/errors.hpp"
#include "interface/size_text.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace weft::harness {

/// "2^8..2^28" doubles. So does "2^8-3..2^28-3", where what the first value adds or takes away stays as it is.
inline void add_range(std::set<std::uint64_t>& values, std::string_view from, std::string_view to,
                      const std::string& option) {
  std::uint64_t value = workloads::parse_size(from, option);
  std::uint64_t step = workloads::parse_size(from.substr(0, from.find_first_of("+-")), option);
  const std::uint64_t last = workloads::parse_size(to, option);
  if (step == 0 || value > last) {
    throw workloads::InputError(option + " cannot double from " + std::string(from) + " up to " + std::string(to));
  }
  values.insert(value);
  for (; step != 0 && step <= last - value; step = step >> 63U == 0 ? 2 * step : 0) values.insert(value += step);
}

/// Reads sizes and ranges with commas between. An InputError names `option`.
[[nodiscard]] inline std::set<std::uint64_t> parse_value_list(std::string_view text, const std::string& option) {
  std::set<std::uint64_t> values;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::string_view item = text.substr(begin, text.find(',', begin) - begin);
    if (const std::size_t dots = item.find(".."); dots != std::string_view::npos) {
      add_range(values, item.substr(0, dots), item.substr(dots + 2), option);
    } else {
      values.insert(workloads::parse_size(item, option));
    }
    begin += item.size() + 1;
  }
  return values;
}

}  // namespace weft::harness

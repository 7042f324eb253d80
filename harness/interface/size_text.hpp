#pragma once

#include <cstdint>
#include <string_view>

namespace weft::workloads {

/// Reads a size in the notation of `Arguments::whole`. An InputError names `option`.
[[nodiscard]] std::uint64_t parse_size(std::string_view text, std::string_view option);

}  // namespace weft::workloads

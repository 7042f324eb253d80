#pragma once

#include <string_view>

namespace weft::workloads {

/// Throws an InputError that names the format, if `content` begins by declaring one that weft does not read. Some of
/// them would pass for a table with a title, and give other numbers than they mean.
void refuse_other_formats(std::string_view name, std::string_view content);

}  // namespace weft::workloads

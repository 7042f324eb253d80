#pragma once

// Cuts one line of text into cells. Nothing here converts them.

#include <cstdint>
#include <string_view>
#include <vector>

namespace weft::workloads {

enum class Separator : std::uint8_t { blanks, comma, semicolon };

/// The line without its comment, and without the blanks and separators at its end.
[[nodiscard]] std::string_view content_of(std::string_view line);

/// What parts the cells of a line's content. Beside semicolons, or where blanks alone part two cells, a comma is a
/// decimal mark.
[[nodiscard]] Separator separator_of(std::string_view content);

/// Replaces `cells` by views of the content's cells, without blanks and quotes around them. A run of blanks is one
/// separator; two commas or semicolons have an empty cell between them. Empty cells at the end are left out.
void split_cells(std::string_view content, Separator separator, std::vector<std::string_view>& cells);

}  // namespace weft::workloads

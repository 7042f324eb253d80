#pragma once

// Pieces of the reports, the graph file and the trace.

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace weft::detail {

/// Valid UTF-8 on one line: each control character and stray byte becomes U+FFFD. Past `limit` bytes it ends in "...".
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = std::string::npos);
/// `printable(text)` as a string literal, which JSON and DOT read alike.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// Such as "12.3 ms".
[[nodiscard]] std::string duration_text(std::chrono::duration<double, std::nano> duration);
/// Such as "1 launch" and "3 launches".
[[nodiscard]] std::string counted(std::size_t count, std::string_view one, std::string_view many);

}  // namespace weft::detail

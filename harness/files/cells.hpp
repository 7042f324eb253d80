#pragma once

// Cuts text into lines and cells. Nothing here converts them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace weft::workloads {

constexpr std::size_t npos = std::string_view::npos;

using Cells = std::vector<std::string_view>;

enum class Separator : std::uint8_t { blanks, comma, semicolon, tab };

struct Line {
  std::string_view whole{};
  std::string_view content{};  ///< Without its comment, and without the blanks and separators at its end.
  std::size_t number = 0;      ///< From 1.
};

/// The lines of a text that have any content. Those that a quoted cell runs over are one.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text), has_quotes_(text.find('"') != npos) {}

  [[nodiscard]] std::optional<Line> next();
  [[nodiscard]] std::string_view rest() const noexcept { return rest_; }

 private:
  std::string_view rest_;
  bool has_quotes_;
  std::size_t lines_read_ = 0;
};

/// What parts the cells of a line's content. Beside semicolons, or where blanks alone part two cells, a comma is a
/// decimal mark.
[[nodiscard]] Separator separator_of(std::string_view content);

/// The same for cells that may be empty or have spaces in them: tabs, else semicolons, else commas, else blanks.
[[nodiscard]] Separator delimiter_of(std::string_view content);

/// Replaces `cells` by views of the content's cells, without blanks and quotes around them. A run of blanks is one
/// separator; two of the others have an empty cell between them. Empty cells at the end are left out.
void split_cells(std::string_view content, Separator separator, Cells& cells);

/// The same for a row of `width` whose cells may hold text. A # before its last cell is text too, as in "Lot #3".
void split_row(const Line& line, Separator separator, std::size_t width, Cells& cells);

/// Whether a line with these `cells` is a row of `width`, if the empty cells at its end count as far as needed.
[[nodiscard]] bool has_width(const Line& line, Separator separator, const Cells& cells, std::size_t width);

[[nodiscard]] constexpr bool is_filled(std::string_view cell) { return !cell.empty(); }

/// Whether each cell is a number or empty.
[[nodiscard]] bool are_numbers(const Cells& cells);

}  // namespace weft::workloads

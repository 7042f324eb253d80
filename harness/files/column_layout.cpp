#include "files/column_layout.hpp"

#include "files/input_file.hpp"
#include "files/number_text.hpp"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

namespace weft::workloads {
namespace {

Cells cells_of(const Line& line, Separator separator) {
  Cells cells;
  split_cells(line.content, separator, cells);
  return cells;
}

Cells row_of(const Line& line, Separator separator, std::size_t width) {
  Cells cells;
  split_row(line, separator, width, cells);
  return cells;
}

/// Names that are all numbers may as well be a row whose first cell is missing.
bool are_names(std::span<const std::string_view> names, std::string_view first_label) {
  if (!std::ranges::all_of(names, resembles_number)) return true;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  return first_label == "0" || !is_number(first_label);  // A data frame numbers its columns and rows alike.
}

/// Whether `header` has no name above the labels that begin `row`, as data frames are saved.
std::optional<ColumnLayout> labels_between(const Line& header, const Line& row) {
  if (header.content.find_first_of(" \t,;\"'") != 0) return std::nullopt;
  const Separator separator = delimiter_of(header.content);
  Cells names = cells_of(header, separator);
  const Cells cells = row_of(row, separator, names.size());
  // R leaves out even the empty name, and quotes all but the numbers.
  if (cells.size() == names.size() + 1 && header.content.starts_with('"') && header.content.ends_with('"') &&
      row.content.starts_with('"') && !row.content.ends_with('"')) {
    names.emplace(names.begin());
  }
  const std::size_t width = names.size();
  const std::size_t first = std::ranges::find_if(names, is_filled) - names.begin();
  names.erase(names.begin(), names.begin() + first);
  if (first == 0 || cells.size() < first || cells[first - 1].empty() || !has_width(row, separator, cells, width)) {
    return std::nullopt;
  }
  const bool is_row = cells.size() == first ? !has_width(header, separator, {}, width + 1)
                                            : std::any_of(cells.begin() + first, cells.end(), resembles_number);
  const bool is_title = first > 1 && names.size() == 1 && is_filled(cells[first - 2]);
  if (!is_row || is_title || !are_names(names, cells[first - 1])) return std::nullopt;
  return ColumnLayout{separator, width, first, width - first, row.number, header.number, std::move(names)};
}

std::optional<ColumnLayout> find_labels(std::string_view text) {
  Lines lines(text);
  std::optional<Line> above = lines.next();
  for (std::optional<Line> line; (line = lines.next()); above = line) {
    if (auto layout = labels_between(*above, *line)) return layout;
    if (are_numbers(cells_of(*above, separator_of(above->content)))) break;
  }
  return std::nullopt;
}

/// A name in another case counts where there is no exact one.
std::optional<std::size_t> place_of_name(const std::string& file, const Line& line, const Cells& cells,
                                         std::string_view column) {
  const bool is_exact = std::ranges::count(cells, column) > 0;
  const auto fits = [&](std::string_view cell) {
    return is_exact ? cell == column : equals_ignoring_case(cell, column);
  };
  const auto found = std::ranges::find_if(cells, fits);
  if (found == cells.end()) return std::nullopt;
  if (std::any_of(found + 1, cells.end(), fits)) {
    refuse_line(file, line.number, "several columns are named " + quoted_excerpt(column) + "; give --column a number");
  }
  return found - cells.begin();
}

/// Whether a line above the first number is a row all the same, whose value is missing or mistyped.
bool is_row(const ColumnLayout& layout, const Line& line, const Cells& cells) {
  const std::string_view cell = layout.first < cells.size() ? cells[layout.first] : "";
  if (is_filled(cell)) return resembles_number(cell) || is_placeholder(cell);
  return layout.width > layout.first && has_width(line, layout.separator, cells, layout.width);
}

/// Between a header and the numbers there may be a line of units, but one that has a number among its words is a row.
bool is_row_under_header(const ColumnLayout& layout, const Line& line) {
  const Cells cells = row_of(line, layout.separator, layout.width);
  const auto has_number = [](std::string_view cell) {
    return std::ranges::any_of(cells_of({.content = cell}, Separator::blanks), is_number);
  };
  return is_row(layout, line, cells) ||
         (layout.separator != Separator::blanks && layout.width > layout.first &&
          has_width(line, layout.separator, cells, layout.width) && std::ranges::any_of(cells, has_number));
}

/// The header is the last line with that name above the column's first number.
std::optional<ColumnLayout> find_by_name(const std::string& file, std::string_view text, std::string_view column) {
  std::optional<ColumnLayout> layout;
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    if (layout && is_row_under_header(*layout, *line)) {
      layout->first_line = line->number;
      break;
    }
    // A single column's name may have spaces in it.
    for (const Separator separator : {Separator::tab, delimiter_of(line->content)}) {
      const Cells cells = cells_of(*line, separator);
      if (const auto place = place_of_name(file, *line, cells, column)) {
        layout = {.separator = separator, .width = cells.size(), .first = *place, .header_line = line->number};
      }
    }
  }
  return layout;
}

bool has_its_number(const ColumnLayout& layout, const Line& line) {
  const Cells cells = row_of(line, layout.separator, layout.width);
  return layout.first < cells.size() && is_number(cells[layout.first]) &&
         has_width(line, layout.separator, cells, layout.width);
}

/// The shape that a line suggests when taken alone. Another separator in its text can mislead.
ColumnLayout layout_of(const Line& line, std::size_t index) {
  const Separator usual = separator_of(line.content);
  const bool is_plain = line.content.find('\t') == npos && are_numbers(cells_of(line, usual));
  const Separator separator = is_plain ? usual : delimiter_of(line.content);
  return {.separator = separator, .width = cells_of(line, separator).size(), .first = index};
}

/// The first row takes the shape of the line above it where that fits, since it may end in empty cells.
std::optional<ColumnLayout> find_by_index(std::string_view text, std::size_t index) {
  ColumnLayout layout{.first = index};
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    const ColumnLayout own = layout_of(*line, index);
    const Cells cells = cells_of(*line, own.separator);
    const bool is_alike = own.separator == layout.separator || own.width == 1
                              ? layout.width > 0 && has_width(*line, layout.separator, cells, layout.width)
                              : has_its_number(layout, *line) && !has_its_number(own, *line);
    if (!is_alike) layout = own;
    if (!(is_alike ? is_row_under_header(layout, *line) : is_row(layout, *line, cells))) continue;
    // A line above, whose own shape misled, may turn out to be a row.
    Lines again(text);
    std::optional<Line> first = again.next();
    while (first && first->number < line->number && !has_its_number(layout, *first)) first = again.next();
    layout.first_line = first.value_or(*line).number;
    return layout;
  }
  return std::nullopt;
}

std::optional<ColumnLayout> find_column(const std::string& file, std::string_view text, std::string_view column) {
  const std::optional<std::size_t> index = column_index(column);
  if (std::optional<ColumnLayout> layout = find_labels(text)) {
    const auto named =
        index ? std::nullopt : place_of_name(file, {.number = layout->header_line}, layout->names, column);
    layout->first = named ? layout->first + *named : index.value_or(layout->width);
    layout->count = 1;
    layout->names.clear();
    if (layout->first < layout->width) return layout;
  }
  return index ? find_by_index(text, *index) : find_by_name(file, text, column);
}

/// A first cell such as #ff0000 would make a comment of its row.
void refuse_hidden_rows(const std::string& file, std::string_view text, const ColumnLayout& layout) {
  for (std::size_t hash = text.find('#'); hash != npos; hash = text.find('#', hash + 1)) {
    if (hash > 0 && text[hash - 1] != '\n') continue;
    const std::string_view line = text.substr(hash, text.find('\n', hash) - hash);
    if (line.starts_with("# ") || layout.separator == Separator::blanks || !has_its_number(layout, {line, line}))
      continue;
    refuse_line(file, std::ranges::count(text.substr(0, hash), '\n') + 1,
                "it may be a row or a comment; remove its #, or put a space after that");
  }
}

}  // namespace

std::optional<ColumnLayout> find_layout(const std::string& name, std::string_view text, std::string_view column) {
  if (column.empty()) return find_labels(text);
  std::optional<ColumnLayout> layout = find_column(name, text, column);
  if (!layout) {
    refuse_file(name, column_index(column) ? "it has no numbers in a column " + std::string(column)
                                           : "no header has a column named " + quoted_excerpt(column));
  }
  refuse_hidden_rows(name, text, *layout);
  return layout;
}

std::optional<std::size_t> column_index(std::string_view column) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(column.data(), column.data() + column.size(), number);
  return error == std::errc{} && end == column.data() + column.size() ? std::optional(number - 1) : std::nullopt;
}

}  // namespace weft::workloads

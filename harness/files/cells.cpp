#include "files/cells.hpp"

#include "files/number_text.hpp"

#include <algorithm>

namespace weft::workloads {
namespace {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

constexpr bool separates(char c, Separator separator) {
  if (separator == Separator::blanks) return is_blank(c);
  if (separator == Separator::tab) return c == '\t';
  return c == (separator == Separator::comma ? ',' : ';');
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view cell) {
  const bool is_quoted =
      cell.size() >= 2 && cell.front() == cell.back() && (cell.front() == '"' || cell.front() == '\'');
  return is_quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// Whether a quote begins or ends a quoted cell. That of `5" disk` does neither.
bool is_quote(std::string_view text, std::size_t i, bool is_quoted) {
  return text[i] == '"' && (is_quoted || i == 0 || std::string_view(" \t,;\"").find(text[i - 1]) != npos);
}

bool ends_in_quoted_cell(std::string_view text) {
  bool is_quoted = false;
  for (std::size_t i = text.find('"'); i != npos; i = text.find('"', i + 1)) is_quoted ^= is_quote(text, i, is_quoted);
  return is_quoted;
}

/// The first place from `from` on, outside double quotes, where `is_wanted` holds; else the text's size.
template <class Predicate>
std::size_t find_unquoted(std::string_view text, std::size_t from, Predicate is_wanted) {
  bool is_quoted = false;
  for (; from < text.size(); ++from) {
    if (is_quote(text, from, is_quoted)) {
      is_quoted = !is_quoted;
    } else if (!is_quoted && is_wanted(from)) {
      break;
    }
  }
  return from;
}

std::string_view content_of(std::string_view line) {
  if (line.find('#') != npos) {
    // A # that touches a number is a slip of the finger, and what follows it may be the rest of that number.
    const auto begins_comment = [&](std::size_t i) {
      const bool is_inside_number = i > 0 && is_digit(line[i - 1]) && i + 1 < line.size() && is_digit(line[i + 1]);
      return line[i] == '#' && !is_inside_number;
    };
    const std::size_t comment = find_unquoted(line, 0, begins_comment);
    if (!begins_with_formula_error(line.substr(comment))) line = line.substr(0, comment);
  }
  while (!line.empty() && (is_blank(line.back()) || line.back() == ',' || line.back() == ';')) line.remove_suffix(1);
  if (line.starts_with("```")) return {};  // The fence around text pasted from Markdown.
  // A spreadsheet quotes a comment that holds its separator.
  if (line.starts_with("\"#") && !begins_with_formula_error(line.substr(1))) return {};
  return line;
}

/// The length of the row that begins `text`. It runs over line breaks within a quoted cell, if that ends as a cell
/// does.
std::size_t row_length(std::string_view text) {
  std::size_t begin = 0;
  while (true) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    const std::string_view part = text.substr(begin, end - begin);
    if (part.find('"') == npos || !ends_in_quoted_cell(content_of(part))) return end;
    std::size_t close = text.find('"', end);
    while (close != npos && text.substr(close).starts_with(R"("")")) close = text.find('"', close + 2);
    if (close == npos) return end;
    begin = close + 1;
    if (begin < text.size() && std::string_view("\n\t,;").find(text[begin]) == npos) return end;
  }
}

}  // namespace

std::optional<Line> Lines::next() {
  while (!rest_.empty()) {
    const std::string_view whole = rest_.substr(0, has_quotes_ ? row_length(rest_) : rest_.find('\n'));
    rest_.remove_prefix(std::min(whole.size() + 1, rest_.size()));
    const std::size_t number = lines_read_ + 1;
    lines_read_ = number + (has_quotes_ ? std::ranges::count(whole, '\n') : 0);
    if (const std::string_view content = content_of(whole); !content.empty()) return Line{whole, content, number};
  }
  return std::nullopt;
}

Separator separator_of(std::string_view content) {
  content = trimmed(content);
  const auto has = [&](auto is_wanted) { return find_unquoted(content, 0, is_wanted) < content.size(); };
  if (has([&](std::size_t i) { return content[i] == ';'; })) return Separator::semicolon;
  if (!has([&](std::size_t i) { return content[i] == ','; })) return Separator::blanks;
  const auto blanks_part_cells = [&](std::size_t i) {
    if (!is_blank(content[i]) || is_blank(content[i - 1]) || content[i - 1] == ',') return false;
    return !trimmed(content.substr(i)).starts_with(',');
  };
  return has(blanks_part_cells) ? Separator::blanks : Separator::comma;
}

Separator delimiter_of(std::string_view content) {
  for (const Separator separator : {Separator::tab, Separator::semicolon, Separator::comma}) {
    const auto parts_cells = [&](std::size_t i) {
      const bool is_padding = content[i] == '\t' && i > 0 && (content[i - 1] == ',' || content[i - 1] == ';');
      return separates(content[i], separator) && !is_padding;
    };
    if (find_unquoted(content, 0, parts_cells) < content.size()) return separator;
  }
  return Separator::blanks;
}

void split_cells(std::string_view content, Separator separator, Cells& cells) {
  cells.clear();
  for (std::size_t begin = 0; begin < content.size();) {
    const std::size_t end =
        find_unquoted(content, begin, [&](std::size_t i) { return separates(content[i], separator); });
    if (end > begin || separator != Separator::blanks) {
      cells.push_back(unquoted(trimmed(content.substr(begin, end - begin))));
    }
    begin = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

void split_row(const Line& line, Separator separator, std::size_t width, Cells& cells) {
  split_cells(line.content, separator, cells);
  if (!cells.empty() && cells.size() < width && separator != Separator::blanks) {
    split_cells(line.whole, separator, cells);
  }
}

bool has_width(const Line& line, Separator separator, const Cells& cells, std::size_t width) {
  if (cells.size() >= width || separator == Separator::blanks) return cells.size() == width;
  std::size_t count = 1;
  find_unquoted(line.whole, 0, [&](std::size_t i) { return separates(line.whole[i], separator) && ++count == width; });
  return count >= width;
}

bool are_numbers(const Cells& cells) {
  return std::ranges::all_of(cells, [](std::string_view cell) { return cell.empty() || is_number(cell); });
}

}  // namespace weft::workloads

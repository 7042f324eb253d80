#include "output/csv.hpp"

#include "words.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft::harness {
namespace {

/// A spreadsheet takes text that begins like a formula for one, quoted or not.
std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_heading(const Column& column) {
  return csv_text(column.device + (column.is_reference ? " reference " : " weft ") + column.name + " ms");
}

}  // namespace

std::string csv_of(std::span<const Grid> grids) {
  Words headings;
  for (const Grid& grid : grids) {
    for (const Column& column : grid.columns) add_once(headings, csv_heading(column));
  }
  std::string text = "test,type,size,block_size,threads," + joined(headings, ",") + "\n";
  for (const Grid& grid : grids) {
    for (const Point& point : grid.points) {
      const auto [size, block_size, threads] = point;
      text += fmt::format("{},{},{},{},{}", csv_text(grid.test), csv_text(grid.type), size,
                          block_size == 0 ? "" : std::to_string(block_size), threads);
      for (const std::string& heading : headings) {
        text += ',';
        const auto column = std::ranges::find(grid.columns, heading, csv_heading);
        if (column == grid.columns.end() || !column->cells.contains(point)) continue;
        if (const std::optional<double> ms = column->cells.at(point).ms) text += fmt::format("{:.6g}", *ms);
      }
      text += '\n';
    }
  }
  return text;
}

}  // namespace weft::harness

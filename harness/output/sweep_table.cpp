#include "output/sweep_table.hpp"

#include "output/numbers.hpp"
#include "words.hpp"

#include <algorithm>
#include <sstream>

namespace weft::harness {
namespace {

/// Broken at spaces, since a reference's name is much wider than a time.
Words heading_of(const Column& column) {
  constexpr std::size_t width = 14;
  Words lines{column.device + (column.is_reference ? " ref" : " weft")};
  std::istringstream words(column.name);
  for (std::string word; words >> word;) {
    if (lines.size() > 1 && lines.back().size() + word.size() < width) {
      lines.back() += " " + word;
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

std::string cell_text(const Column& column, const Point& point) {
  const auto found = column.cells.find(point);
  if (found == column.cells.end()) return "-";
  if (found->second.ms) return time_text({.ms = *found->second.ms});
  return found->second.is_failed ? "FAILED" : "SKIPPED";
}

}  // namespace

void print_grid(std::ostream& out, const Grid& grid) {
  std::vector<Words> columns;
  columns.reserve(grid.axes.size() + grid.columns.size());
  for (const std::size_t axis : grid.axes) columns.push_back({axis_names.at(axis)});
  for (const Column& column : grid.columns) columns.push_back(heading_of(column));
  const std::size_t heading_lines = std::ranges::max_element(columns, {}, &Words::size)->size();
  for (Words& column : columns) column.resize(heading_lines);
  for (const Point& point : grid.points) {
    auto next = columns.begin();
    for (const std::size_t axis : grid.axes) (next++)->push_back(size_text(point.at(axis)));
    for (const Column& column : grid.columns) (next++)->push_back(cell_text(column, point));
  }

  Words lines(columns.front().size());
  for (const Words& column : columns) {
    const std::size_t width = std::ranges::max_element(column, {}, &std::string::size)->size() + 2;
    for (std::size_t i = 0; i < lines.size(); ++i) lines[i] += fmt::format("{:>{}}", column[i], width);
  }
  out << "\nSweep of: " << grid.title();
  if (grid.axes.front() != 0) out << " at size " << size_text(grid.points.front().front());
  out << ", in ms\n";
  for (const std::string& line : lines) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  for (const std::string& note : grid.notes) out << "    note: " << note << '\n';
}

}  // namespace weft::harness

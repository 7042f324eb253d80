#include "records/grid.hpp"

#include "cli/choice.hpp"
#include "interface/errors.hpp"
#include "report/numbers.hpp"

#include <algorithm>
#include <sstream>
#include <tuple>

namespace weft::harness {
namespace {

using Words = std::vector<std::string>;

Point point_of(const Record& record) {
  std::uint64_t block_size = 0;
  if (const auto found = record.options.find(block_size_option); found != record.options.end()) {
    try {
      block_size = workloads::parse_size(found->second, block_size_option);
    } catch (const workloads::InputError&) {
      block_size = 0;  // A word, such as "auto".
    }
  }
  return {record.size, block_size, record.threads};
}

Column& column_of(Grid& grid, const std::string& device, const std::string& name, bool is_reference) {
  const auto comes_later = [&](const Column& column) {
    return std::tie(column.device, column.is_reference) > std::tie(device, is_reference);
  };
  for (Column& column : grid.columns) {
    if (column.device == device && column.name == name && column.is_reference == is_reference) return column;
  }
  return *grid.columns.insert(std::ranges::find_if(grid.columns, comes_later), {device, name, is_reference});
}

void add(Grid& grid, const Record& record, bool names_variant) {
  const Point point = point_of(record);
  const auto place = std::ranges::lower_bound(grid.points, point);
  if (place == grid.points.end() || *place != point) grid.points.insert(place, point);

  const std::string name = record.algorithm + (names_variant ? " " + record.runtime : "");
  const bool is_failed = record.verdict == Verdict::failed;
  column_of(grid, record.device, name, false).cells.try_emplace(point, Cell{record.ms, is_failed});
  for (const Timing& reference : record.references) {
    column_of(grid, record.device, reference.name + (reference.is_estimate ? " (estimate)" : ""), true)
        .cells.try_emplace(point, Cell{reference.ms});
  }
  if (!record.ms) {
    add_once(grid.notes, record.device + " " + name + (is_failed ? " FAILED: " : " SKIPPED: ") + record.reason);
  }
  for (const std::string& note : record.notes) add_once(grid.notes, note);
}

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

std::vector<Grid> grids_of(std::span<const Record> records) {
  const bool names_variant =
      std::ranges::any_of(records, [&](const Record& each) { return each.runtime != records.front().runtime; });
  std::vector<Grid> grids;
  for (const Record& record : records) {
    const auto found = std::ranges::find_if(
        grids, [&](const Grid& grid) { return grid.test == record.test && grid.type == record.type; });
    add(found != grids.end() ? *found : grids.emplace_back(Grid{record.test, record.type}), record, names_variant);
  }
  for (Grid& grid : grids) {
    for (std::size_t axis = 0; axis < axis_names.size(); ++axis) {
      const auto differs = [&](const Point& point) { return point[axis] != grid.points.front()[axis]; };
      if (std::ranges::any_of(grid.points, differs)) grid.axes.push_back(axis);
    }
    if (grid.axes.empty()) grid.axes.push_back(0);
  }
  return grids;
}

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

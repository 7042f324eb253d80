#include "records/grid.hpp"

#include "interface/errors.hpp"
#include "interface/size_text.hpp"
#include "words.hpp"

#include <algorithm>
#include <tuple>

namespace weft::harness {
namespace {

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

}  // namespace weft::harness

#include "files/table.hpp"

#include "files/conversion.hpp"
#include "files/npy.hpp"
#include "files/number_text.hpp"
#include "files/text_table.hpp"

#include <numeric>
#include <utility>

namespace weft::workloads {
namespace {

/// A vector is one row.
TextTable table_of_npy(InputStream& input) {
  TextTable table;
  table.values = converted(read_npy(input), {.types = types_of<double>});
  const Shape shape = table.values.shape();
  if (shape.size() > 2) refuse_file(input.name(), "its shape is " + shape_text(shape) + ", but a table is needed");
  if (shape.size() < 2) table.values.reshape({1, table.values.size()});
  table.lines.resize(table.values.size() == 0 ? 0 : table.values.shape().front());
  std::iota(table.lines.begin(), table.lines.end(), 1);
  return table;
}

Table read_stream(InputStream input) {
  const bool has_lines = !is_npy(input);
  TextTable read = has_lines ? parse_text(std::move(input).rest(), {.keeps_lines = true}) : table_of_npy(input);
  const std::span<const double> values = read.values.values<double>();
  return {.name = read.values.name(),
          .columns = values.empty() ? 0 : read.values.shape().back(),
          .values = {values.begin(), values.end()},
          .lines = std::move(read.lines),
          .has_lines = has_lines,
          .header = std::move(read.header),
          .header_line = read.header_line};
}

}  // namespace

std::optional<std::size_t> Table::column_named(std::string_view column) const {
  if (header.size() != columns) return std::nullopt;
  for (std::size_t i = columns; i-- > 0;) {
    if (equals_ignoring_case(header[i], column)) return i;
  }
  return std::nullopt;
}

void Table::refuse(std::size_t i, std::string_view cause) const {
  if (has_lines) refuse_line(name, lines[i], cause);
  refuse_file(name + ", row " + std::to_string(lines[i]), cause);
}

Table parse_table(InputFile file) { return read_stream(InputStream(std::move(file))); }

Table read_table(const std::string& path) { return read_stream(InputStream(path)); }

}  // namespace weft::workloads

#pragma once

#include "files/input_file.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads {

/// A user's rectangle of finite numbers. It may have no rows.
struct Table {
  std::string name;  ///< Of the file, for messages.
  std::size_t columns = 0;
  std::vector<double> values;      ///< Row after row.
  std::vector<std::size_t> lines;  ///< Each row's line in the file, from 1.
  bool has_lines = true;           ///< False for a .npy file, where `lines` counts rows.
  /// The cells of the nearest row of text above the numbers that has one for each column, or else of the nearest of any
  /// length, which may be a title. Empty if there is no text.
  std::vector<std::string> header;
  std::size_t header_line = 0;

  [[nodiscard]] std::size_t rows() const noexcept { return lines.size(); }
  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return std::span(values).subspan(i * columns, columns);
  }
  /// The last column of that name, in either case, if the header has a name for each column.
  [[nodiscard]] std::optional<std::size_t> column_named(std::string_view column) const;
  /// Throws an InputError that names the file and the line of row `i`.
  [[noreturn]] void refuse(std::size_t i, std::string_view cause) const;
};

/// Reads text or .npy (docs/files.md has the rules). Whatever is malformed or ambiguous is an InputError that names the
/// file, the line and the cause.
[[nodiscard]] Table parse_table(InputFile file);

/// "-" is standard input.
[[nodiscard]] Table read_table(const std::string& path);

}  // namespace weft::workloads

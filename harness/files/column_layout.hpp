#pragma once

// Finds the numbers in a table that has other columns too: row labels, or all but the one that --column names.

#include "files/cells.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weft::workloads {

struct ColumnLayout {
  Separator separator = Separator::comma;
  std::size_t width = 0;        ///< The cells of every row.
  std::size_t first = 0;        ///< The first of them that is read.
  std::size_t count = 1;        ///< How many are read.
  std::size_t first_line = 0;   ///< That of the first row, if there is one.
  std::size_t header_line = 0;  ///< 0 unless the header is known.
  Cells names{};                ///< The header's for the cells that are read.
};

/// Empty if all of the table is to be numbers. `column` is a name, a number from 1, or empty for no choice. Throws an
/// InputError with the file's `name` if there is no such column.
[[nodiscard]] std::optional<ColumnLayout> find_layout(const std::string& name, std::string_view text,
                                                      std::string_view column);

/// The index of a column that is given by its number from 1, and not by name.
[[nodiscard]] std::optional<std::size_t> column_index(std::string_view column);

}  // namespace weft::workloads

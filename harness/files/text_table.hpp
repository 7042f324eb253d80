#pragma once

#include "files/array.hpp"
#include "files/input_file.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace weft::workloads {

struct TextRequest {
  ElementType type = ElementType::float64;
  bool allows_non_finite = false;
  bool is_vector = false;  ///< One row or one column.
  bool keeps_lines = false;
  std::optional<std::string> column{};  ///< As in ArrayRequest.
  std::string advice{};                 ///< Ends the refusal of a value that another type would hold.
};

struct TextTable {
  Array values;                    ///< Rows by columns.
  std::vector<std::size_t> lines;  ///< Each row's line, if asked for.
  std::vector<std::string> header;
  std::size_t header_line = 0;
};

/// Reads text as people save it (docs/files.md has the rules), in time and memory linear in its size. Whatever is
/// malformed or ambiguous is an InputError that names the file, the line and the cause.
[[nodiscard]] TextTable parse_text(InputFile file, const TextRequest& request);

}  // namespace weft::workloads

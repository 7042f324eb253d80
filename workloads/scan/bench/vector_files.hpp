#pragma once

// The input and output of the commands scan, compact and repeats.

#include "files/array.hpp"
#include "interface/arguments.hpp"

#include <cstdint>
#include <vector>

namespace weft::workloads::scan {

inline constexpr auto vector_types = types_of<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>;

/// The flags for the files, then a command's `own`.
inline std::vector<Option> vector_options(const std::vector<Option>& own) {
  std::vector<Option> options{
      {.names = "--input", .help = "The vector, as text or .npy; - for standard input", .is_required = true},
      {.names = "-o,--output", .help = "The result: .npy by that extension, else a value a line", .is_required = true},
      type_option(vector_types),
      column_option("--input")};
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

inline Array read_vector(const Arguments& arguments) {
  return read_array(arguments.text("--input"), {.types = vector_types,
                                                .type = wanted_type(arguments),
                                                .rank = 1,
                                                .allows_non_finite = true,
                                                .column = wanted_column(arguments)});
}

/// Calls `visitor` with the values of what `read_vector` gave.
template <class Visitor>
decltype(auto) visit_vector(Array& vector, Visitor visitor) {
  return vector.visit<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>(visitor);
}

}  // namespace weft::workloads::scan

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weft::workloads {

/// A user's file in memory.
struct InputFile {
  std::string name;  ///< For messages.
  std::string bytes;
};

/// Reads a file, a pipe or, for "-", standard input. Throws an InputError that names it if that fails, or if it is
/// larger than an eighth of the machine's memory.
[[nodiscard]] InputFile read_file(const std::string& path);

/// Throws the InputError "name, line N: cause".
[[noreturn]] void refuse_line(std::string_view name, std::size_t line, std::string_view cause);

}  // namespace weft::workloads

#pragma once

// Keeps a command from writing to a file that it reads, or to one file twice.

#include "interface/arguments.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace weft::workloads {

enum class Access : std::uint8_t {
  read,
  result,     ///< Written as an OutputFile.
  overwrite,  ///< Opened by name and written from its start, as a trace is.
  append,
};

struct FileUse {
  std::string flag;  ///< What named the file, for messages.
  std::string path;  ///< "-" is standard input or output.
  Access access = Access::read;
  std::vector<std::string> may_replace{};  ///< The flags of the inputs that a result may take the place of.
};

using FileUses = std::vector<FileUse>;

/// Adds a command's files to those that every command has.
using ListFiles = std::function<void(const Arguments&, FileUses&)>;

/// Adds the file of the option `flag`, if it is given.
void add_file(FileUses& uses, const Arguments& arguments, const std::string& flag, Access access,
              std::vector<std::string> may_replace = {});

/// For a command that reads `inputs` and then writes `--output`, which may replace one of them.
[[nodiscard]] ListFiles inputs_and_output(std::vector<std::string> inputs);

/// Throws an InputError if a file that is written has another use, under any name or link, or as the file behind
/// standard output or error. Call it before any of them is opened.
void require_separate_files(const FileUses& uses);

}  // namespace weft::workloads

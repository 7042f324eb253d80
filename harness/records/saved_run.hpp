#pragma once

#include "machine/machine.hpp"
#include "records/record.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// A file that `--json` wrote.
struct SavedRun {
  std::string name;
  Machine machine;
  std::vector<Record> records;
};

/// Throws an InputError that names the file and what is wrong with it. Control characters become '?'.
[[nodiscard]] SavedRun read_saved_run(const std::string& path);

}  // namespace weft::harness

#pragma once

#include "interface/arguments.hpp"

#include <cstddef>

namespace weft::workloads::pipeline {

/// Throws an InputError for a bad `--lines`.
inline std::size_t mean_lines_of(const Arguments& arguments) { return arguments.whole("--lines", 0, 1U << 28U); }

}  // namespace weft::workloads::pipeline

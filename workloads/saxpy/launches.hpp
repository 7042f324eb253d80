#pragma once

#include "saxpy/operands.hpp"

#include <weft/launch_options.hpp>

namespace weft::workloads::axpy {

/// Throws `std::invalid_argument` unless the three have one size, and the result overlaps neither input in part.
void check_spans(const Operands& operands);

/// The options of one launch that does all of `operands`: named, and with what it reads and writes.
[[nodiscard]] LaunchOptions declaring(const Operands& operands, LaunchOptions options);

}  // namespace weft::workloads::axpy

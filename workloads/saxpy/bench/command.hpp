#pragma once

#include "interface/registry.hpp"
#include "saxpy/operands.hpp"

namespace weft::workloads::axpy {

[[nodiscard]] Command saxpy_command();
/// The command around the launches of one device.
[[nodiscard]] Command::Run on_files(Launch (*launch)(Context&, float a, const Operands&));

}  // namespace weft::workloads::axpy

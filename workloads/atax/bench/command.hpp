#pragma once

#include "atax/bench/benchmarks.hpp"
#include "atax/operands.hpp"
#include "files/array.hpp"
#include "interface/registry.hpp"

namespace weft::workloads::atax_workload {

/// Writes `y`. All three are on the host, have one type, and fit together.
using Compute = void (*)(Context& context, Method method, const Array& a, const Array& x, Array& y);

/// `weft atax` on one device. `make_cuda` is empty for the CPU.
[[nodiscard]] Command::Run command_with(Compute compute, const MakeBenchmark& make_cuda);

}  // namespace weft::workloads::atax_workload

#pragma once

#include "saxpy/bench/problem.hpp"
#include "saxpy/operands.hpp"
#include "support/fixture.hpp"

namespace weft::workloads::axpy {

/// A problem's input and output in pageable memory.
[[nodiscard]] Operands host_arrays(Fixture& fixture, const Problem& problem);

/// The first element that is not exactly the plain loop's, if any.
[[nodiscard]] Fault check_on_host(TaskSystem& tasks, const Problem& problem, const Operands& all);

}  // namespace weft::workloads::axpy

#pragma once

#include "stencil/steps.hpp"
#include "support/fixture.hpp"

namespace weft::workloads::stencil_workload {

/// A benchmark's input, its output, and what the plain loop gives, in host memory.
template <class T>
struct HostGrids {
  /// Throws InputError for a bad size or `--steps`, and Unavailable if memory is short.
  [[nodiscard]] static HostGrids in(Fixture& fixture);

  /// The first cell of the output that is not exactly the plain loop's, if any.
  [[nodiscard]] Fault check(TaskSystem& tasks) const;
  [[nodiscard]] Work work() const;

  Steps<T> steps;  ///< With no spare grid yet.
  std::span<const T> expected;
};

}  // namespace weft::workloads::stencil_workload

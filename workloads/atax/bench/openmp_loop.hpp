#pragma once

#include <cstddef>
#include <functional>

namespace weft::workloads::atax_workload {

using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;
/// Calls the body on ranges that cover [0, count) once, and returns when all have.
using RangeLoop = std::function<void(std::size_t count, const RangeBody&)>;

/// A static OpenMP loop. Empty in a build without OpenMP.
[[nodiscard]] RangeLoop openmp_loop(std::size_t threads);

}  // namespace weft::workloads::atax_workload

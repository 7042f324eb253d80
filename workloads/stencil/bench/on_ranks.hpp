#pragma once

#include "files/array.hpp"
#include "stencil/bench/share.hpp"
#include "stencil/cpu_stencil.hpp"

#include <functional>

namespace weft::workloads::stencil_workload {

/// Replaces the rank's own planes in `cells`, which has room for the halos, with those after `steps`.
using ComputeShare = std::function<void(const Share& share, Array& cells, std::size_t steps)>;

/// `weft stencil` as one of several ranks. Rank 0 reads and writes the files, a piece at a time. The halos are as
/// deep as its `method` needs, whatever the others use.
void run_on_ranks(const Arguments& arguments, Ranks& ranks, CpuMethod method, const ComputeShare& compute);

}  // namespace weft::workloads::stencil_workload

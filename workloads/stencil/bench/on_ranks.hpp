#pragma once

#include "files/array.hpp"
#include "stencil/bench/share.hpp"

#include <functional>

namespace weft::workloads::stencil_workload {

/// Replaces the rank's own planes in `cells`, which has room for the halos, with those after `steps`.
using ComputeShare = std::function<void(const Share& share, Array& cells, std::size_t steps)>;

/// `weft stencil` as one of several ranks. Rank 0 reads and writes the files, a piece at a time.
void run_on_ranks(const Arguments& arguments, Ranks& ranks, const ComputeShare& compute);

}  // namespace weft::workloads::stencil_workload

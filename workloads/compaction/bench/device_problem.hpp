#pragma once

// Fills and checks on the device, so that a large test copies nothing to or from the host.

#include "compaction/bench/problem.hpp"
#include "scan/bench/device_problem.hpp"

#include <cuda_runtime_api.h>

#include <span>

namespace weft::workloads::compaction {

using scan::checked_parts;

void fill_on_device(const Problem& problem, Element* input, cudaStream_t stream);
/// Writes all of `parts`, which has `checked_parts` elements.
void check_on_device(const Problem& problem, const Element* output, std::span<CheckedPart> parts, cudaStream_t stream);

}  // namespace weft::workloads::compaction

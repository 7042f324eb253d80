#pragma once

#include "interface/context.hpp"
#include "scan/bench/passes.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::scan {

/// Launches one textbook pass, under its name.
template <class T>
Launch launch_pass(cuda::Device& gpu, const kernels::ScanPass<T>& pass, unsigned block_size, const Launch& after) {
  return gpu.launch([pass, block_size](cudaStream_t stream) { kernels::run_scan_pass(pass, stream, block_size); },
                    {.name = name_of(pass), .after = {after}, .reads = {pass.from}, .writes = {pass.to}});
}

}  // namespace weft::workloads::scan

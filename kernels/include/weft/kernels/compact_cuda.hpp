#pragma once

#include <weft/kernels/compact.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

// All spans are device memory, and `count` is device or pinned memory. These calls only enqueue; a failure to do so is
// left as CUDA's last error.

namespace weft::kernels {

/// The scratch that serves every selection from up to so many bytes of input.
[[nodiscard]] std::size_t select_scratch_bytes(std::size_t input_bytes) noexcept;

/// Packs what is picked at the front of the output, in order, and sets `count` to how many those are. It is one kernel,
/// which reads each element once and leaves the rest of the output alone.
///
/// `scratch` is as for `scan`: prepared once by `prepare_scan_scratch`, aligned to 16 bytes, and used by nothing else
/// at the same time. Throws `std::invalid_argument` if it will not do.
void select(const Selection& selection, std::size_t* count, std::span<std::byte> scratch, cudaStream_t stream);

}  // namespace weft::kernels

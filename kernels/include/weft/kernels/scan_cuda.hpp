#pragma once

#include <weft/kernels/scan.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <type_traits>

// All spans are device memory. These calls only enqueue; a failure to do so is left as CUDA's last error.

namespace weft::kernels {

/// The scratch that serves every scan of up to `count` elements of T, or of a narrower type.
template <Scannable T>
[[nodiscard]] std::size_t scan_scratch_bytes(std::size_t count) noexcept;

/// Prepares new scratch, once. A scan leaves it ready for the next, of any size and type, and a replayed one too.
void prepare_scan_scratch(std::span<std::byte> scratch, cudaStream_t stream);

/// Writes the prefix sums of `input` with one kernel, which reads and writes each element once.
///
/// `output` is `input` itself or apart from it. `scratch` is the whole of a prepared span, aligned to 16 bytes, that no
/// other scan uses at the same time. Throws `std::invalid_argument` if the spans or the scratch will not do.
///
/// With `carry`, which is device memory too, the sums count on from it and it grows by all of `input`. So an array can
/// be scanned piece by piece.
template <Scannable T>
void scan(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanKind kind,
          std::span<std::byte> scratch, cudaStream_t stream, ScanSum<T>* carry = nullptr);

}  // namespace weft::kernels

#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

/// Small kernels for the runtime's tests. Each function enqueues one.
namespace weft::testing::kernels {

/// Loads all but `never_used`, since loading a kernel waits for those that run.
void load();

/// `*value = *value * 3 + step`.
void advance(cudaStream_t stream, std::uint64_t* value, std::uint64_t step);
/// `*total` = the sum of `count` values.
void sum(cudaStream_t stream, const std::uint64_t* values, int count, std::uint64_t* total);
/// Runs until `*flag` is set, if there is a flag, and for `limit_ms` at most.
void linger(cudaStream_t stream, int limit_ms, const std::uint64_t* flag = nullptr);
/// `*value = 77`.
void never_used(cudaStream_t stream, std::uint64_t* value);
/// `advance` twice, of which the second is a programmatic launch that also records `launched` early.
void advance_early(cudaStream_t stream, std::uint64_t* value, std::uint64_t step, cudaEvent_t launched);
/// `*flag` = whether `*value < bound`.
void is_below(cudaStream_t stream, const std::uint64_t* value, std::uint64_t bound, int* flag);
/// Asks for more threads than a block can have.
void too_wide(cudaStream_t stream);

}  // namespace weft::testing::kernels

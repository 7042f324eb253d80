#pragma once

#include <weft/kernels/instruction_set.hpp>
#include <weft/kernels/stores.hpp>

#include <span>

// result = a·x + y, on spans of one size and any alignment. `result` may be `x` or `y`, and must not overlap them
// otherwise. The product is rounded before the sum, so every function gives the same bits, NaN payloads aside.
namespace weft::kernels {

/// The loop as anyone would write it, left to the compiler.
void saxpy_plain(float a, std::span<const float> x, std::span<const float> y, std::span<float> result) noexcept;

/// With the vectors of `set`, which this processor must have. For SSE2 it is `saxpy_plain`.
void saxpy_vector(float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
                  Stores stores = Stores::cached, InstructionSet set = best_instruction_set()) noexcept;

}  // namespace weft::kernels

#pragma once

#include <string>

namespace weft::kernels {

/// Why the calling thread's GPU cannot load this build's kernels, and what to do about it. Empty if it can.
[[nodiscard]] std::string why_gpu_has_no_code();

}  // namespace weft::kernels

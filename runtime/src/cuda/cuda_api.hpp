#pragma once

#include "device/device_api.hpp"

#include <cuda_runtime_api.h>

#include <memory>

namespace weft::detail {

[[nodiscard]] std::unique_ptr<DeviceApi> make_cuda_api(int ordinal);

/// The error that this thread's callback left, in weft's copy of the CUDA runtime or in its own.
[[nodiscard]] cudaError_t take_launch_error() noexcept;

}  // namespace weft::detail

#pragma once

#include "device/device_api.hpp"

namespace weft::detail {

/// DeviceApi::capture, for the current GPU.
[[nodiscard]] DeviceApi::Enqueue capture_cuda_graph(std::span<const DeviceApi::Captured> launches);

}  // namespace weft::detail

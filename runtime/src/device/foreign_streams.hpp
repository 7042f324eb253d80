#pragma once

// Edges between GPU launches and streams that are not weft's. Each is a GPU launch that owns a marker.

#include "device/device_queue.hpp"

namespace weft::detail {

/// What Device::follow does.
[[nodiscard]] Launch follow_stream(DeviceQueue& queue, DeviceApi::Stream theirs, const LaunchOptions& options,
                                   std::source_location where);
[[nodiscard]] Launch follow_marker(DeviceQueue& queue, DeviceApi::Marker theirs, const LaunchOptions& options,
                                   std::source_location where);

/// What Device::hand_over does.
void hand_over(DeviceQueue& queue, const Launch& mine, DeviceApi::Stream theirs, const LaunchOptions& options,
               std::source_location where);

}  // namespace weft::detail

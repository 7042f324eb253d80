#pragma once

#include <weft/cuda/device.hpp>
#include <weft/task_system.hpp>

#include <source_location>
#include <span>

// Both have the contract of `saxpy` in saxpy.hpp, and give its bits, NaN payloads aside.
namespace weft::workloads {

/// On spans in the memory of `gpu`.
Launch saxpy(cuda::Device& gpu, float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
             const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

/// On spans in pageable host memory, which need not fit on the device. `gpu` belongs to `tasks`. Until the returned
/// launch ends, it holds at most 128 MiB of pinned memory and as much on the device; `cuda::Error` if there is too
/// little.
Launch saxpy_host(TaskSystem& tasks, cuda::Device& gpu, float a, std::span<const float> x, std::span<const float> y,
                  std::span<float> result, const LaunchOptions& options = {},
                  std::source_location where = std::source_location::current());

}  // namespace weft::workloads

#pragma once

#include "device/device_api.hpp"

#include <cuda_runtime_api.h>

#include <memory>

namespace weft::detail {

[[nodiscard]] std::unique_ptr<DeviceApi> make_cuda_api(int ordinal);

/// Makes a GPU current, and lets the thread allocate while another thread captures a stream, until the scope ends.
class CudaScope {
 public:
  explicit CudaScope(int ordinal) noexcept;
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;
  ~CudaScope();

 private:
  int previous_device_;
  cudaStreamCaptureMode previous_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace weft::detail

#pragma once

// Making a GPU current for a while. The CUDA runtime cannot go back to "no GPU": setting device 0 again makes a context
// there. So this uses the driver's stack of contexts.

#include <cuda_runtime_api.h>

namespace weft::detail {

/// Makes the GPU's context, unless that was done before.
[[nodiscard]] cudaError_t open_context(int ordinal);

/// For a GPU that `open_context` has accepted. Each `push_context` needs a `pop_context`.
void push_context(int ordinal) noexcept;
void pop_context() noexcept;

/// Makes a GPU current, and lets the thread allocate while another thread captures a stream, until the scope ends.
class CudaScope {
 public:
  explicit CudaScope(int ordinal) noexcept;
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;
  ~CudaScope();

 private:
  cudaStreamCaptureMode previous_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace weft::detail

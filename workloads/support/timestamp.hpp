#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace weft::workloads {

/// A CUDA event that keeps time.
class Timestamp {
 public:
  Timestamp();

  void record(cudaStream_t stream) const;
  /// Both must have passed on the device.
  [[nodiscard]] double ms_since(const Timestamp& earlier) const;

 private:
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)> event_;
};

}  // namespace weft::workloads

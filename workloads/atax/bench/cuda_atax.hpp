#pragma once

#include "atax/operands.hpp"

#include <weft/cuda/device.hpp>

#include <memory>
#include <source_location>

namespace weft::workloads::atax_workload {

/// As CpuAtax, on device memory.
template <class T>
class CudaAtax {
 public:
  CudaAtax(cuda::Device& gpu, const Operands<T>& operands, Method method);

  Launch launch(cuda::Device& gpu, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) const;

 private:
  Operands<T> operands_;
  Method method_;
  std::shared_ptr<const cuda::DeviceBuffer<std::byte>> scratch_;
};

}  // namespace weft::workloads::atax_workload

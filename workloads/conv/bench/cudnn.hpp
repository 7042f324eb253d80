#pragma once

#include "conv/bench/cudnn_backend.hpp"

#include <weft/kernels/conv.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <forward_list>
#include <span>
#include <vector>

namespace weft::workloads::conv {

/// One convolution by cuDNN, on one channel in plain float arithmetic.
class CudnnConvolution {
 public:
  /// Times the engines that cuDNN proposes and that fit `workspace`, and keeps the fastest. The filter too is device
  /// memory, and all is aligned to 16 bytes. Throws `Unavailable` where the library is missing, will not start, or
  /// cannot do these sides.
  CudnnConvolution(const kernels::ConvOperands& operands, std::span<std::byte> workspace, cudaStream_t stream);

  /// Onto the constructor's stream.
  void enqueue() const;

 private:
  cudnn::Descriptor& make(cudnn::Kind kind) { return descriptors_.emplace_front(kind); }
  void* describe_tensor(std::vector<std::int64_t> sides, std::int64_t id);
  void* describe_graph(const kernels::ConvOperands& operands);
  std::vector<void*> plans_for(void* graph, std::size_t workspace_bytes);
  double trial_ms(void* plan, cudaStream_t stream) const;

  cudnn::Object handle_;
  std::forward_list<cudnn::Descriptor> descriptors_;  ///< Each before those that it refers to.
  void* pointers_ = nullptr;
  void* plan_ = nullptr;
};

}  // namespace weft::workloads::conv

#pragma once

#include <weft/kernels/conv.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>

namespace weft::workloads::conv {

/// One convolution by cuDNN, on one channel in plain float arithmetic. The library is loaded on first use, so weft
/// builds and runs without it.
class CudnnConvolution {
 public:
  /// Has cuDNN time its algorithms that fit `workspace` on the operands, and keeps the fastest. The filter too is
  /// device memory. Throws `Unavailable` where the library is missing, will not start, or cannot do these sides.
  CudnnConvolution(const kernels::ConvOperands& operands, std::span<std::byte> workspace, cudaStream_t stream);

  /// Onto the constructor's stream.
  void enqueue() const;

 private:
  using Object = std::unique_ptr<void, int (*)(void*)>;

  static Object create(const char* creator, const char* destroyer);
  void describe();
  void choose_algorithm();

  kernels::ConvOperands operands_;
  std::span<std::byte> workspace_;
  Object handle_;
  Object array_;  ///< Describes both the input and the output.
  Object filter_;
  Object convolution_;
  int algorithm_ = 0;
};

}  // namespace weft::workloads::conv

#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace weft::cuda {

/// An error of the CUDA runtime. The message names the launch or the step that met it.
class Error : public std::runtime_error {
 public:
  Error(cudaError_t code, std::string_view context);

  [[nodiscard]] cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

/// Throws `Error` unless `code` is `cudaSuccess`.
inline void check(cudaError_t code, std::string_view context) {
  if (code != cudaSuccess) throw Error(code, context);
}

}  // namespace weft::cuda

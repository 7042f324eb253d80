#include <weft/kernels/detail/gpu_code_cuda.hpp>

namespace weft::kernels {
namespace {

/// Compiled for the same GPUs as every other kernel.
__global__ void probe() {}

std::string built_architectures() {
  std::string names;
  for (const int architecture : {__CUDA_ARCH_LIST__}) {
    names += (names.empty() ? "sm_" : ", sm_") + std::to_string(architecture / 10);
  }
  return names;
}

}  // namespace

std::string why_gpu_has_no_code() {
  cudaFuncAttributes attributes{};
  const cudaError_t code = cudaFuncGetAttributes(&attributes, probe);
  if (code == cudaSuccess) return {};

  int ordinal = 0;
  cudaDeviceProp gpu{};
  const bool is_known = cudaGetDevice(&ordinal) == cudaSuccess && cudaGetDeviceProperties(&gpu, ordinal) == cudaSuccess;
  cudaGetLastError();
  if (!is_known || code == cudaErrorMemoryAllocation) return std::string("CUDA reports: ") + cudaGetErrorString(code);

  const std::string architecture = std::to_string(gpu.major * 10 + gpu.minor);
  return std::string(gpu.name) + " (sm_" + architecture + ") cannot load kernels built for " + built_architectures() +
         " (" + cudaGetErrorString(code) + "); configure with -DCMAKE_CUDA_ARCHITECTURES=" + architecture;
}

}  // namespace weft::kernels

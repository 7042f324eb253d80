#include "machine/gpus.hpp"

#include "support/ranks.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/detail/gpu_code_cuda.hpp>

namespace weft::harness {
namespace {

std::string dotted(int major, int minor) { return std::to_string(major) + "." + std::to_string(minor); }

Gpus none_because(cudaError_t code) {
  cudaGetLastError();
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0) return {.why_none = "there is no NVIDIA driver"};
  return {.why_none = std::string("CUDA reports: ") + cudaGetErrorString(code)};
}

}  // namespace

Gpus find_gpus() {
  int count = 0;
  cudaError_t code = cudaGetDeviceCount(&count);
  if (code != cudaSuccess) return none_because(code);

  const int own = workloads::gpu_of_rank(count);
  Gpus gpus;
  for (int step = 0; step < count; ++step) {
    cudaDeviceProp properties{};
    code = cudaGetDeviceProperties(&properties, (own + step) % count);
    if (code != cudaSuccess) return none_because(code);
    gpus.found.push_back({.name = properties.name,
                          .multiprocessors = properties.multiProcessorCount,
                          .memory_bytes = properties.totalGlobalMem,
                          .capability = dotted(properties.major, properties.minor)});
  }
  // A GPU may be listed and still refuse a context, as one in exclusive use does.
  code = cudaSetDevice(own);
  const std::string why = code != cudaSuccess ? none_because(code).why_none : kernels::why_gpu_has_no_code();
  return why.empty() ? gpus : Gpus{.why_none = why, .is_refused = true};
}

std::shared_ptr<cuda::Device> open_gpu(TaskSystem& tasks) {
  return std::make_shared<cuda::Device>(tasks, workloads::gpu_of_rank(cuda::device_count()));
}

bool is_out_of_gpu_memory(const std::exception& error) {
  const auto* from_cuda = dynamic_cast<const cuda::Error*>(&error);
  return from_cuda != nullptr && from_cuda->code() == cudaErrorMemoryAllocation;
}

std::string cuda_version() { return dotted(CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

}  // namespace weft::harness

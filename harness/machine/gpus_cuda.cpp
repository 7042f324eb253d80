#include "machine/gpus.hpp"

#include "interface/errors.hpp"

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

  Gpus gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    code = cudaGetDeviceProperties(&properties, ordinal);
    if (code != cudaSuccess) return none_because(code);
    gpus.found.push_back({.name = properties.name,
                          .multiprocessors = properties.multiProcessorCount,
                          .memory_bytes = properties.totalGlobalMem,
                          .capability = dotted(properties.major, properties.minor)});
    if (ordinal == 0 && properties.major < 7) {
      return {.why_none = gpus.found.front().name + " is older than compute capability 7.0"};
    }
  }
  if (const std::string why = kernels::why_gpu_has_no_code(); !why.empty()) return {.why_none = why};
  return gpus;
}

std::shared_ptr<cuda::Device> open_gpu(TaskSystem& tasks) {
  try {
    return std::make_shared<cuda::Device>(tasks);
  } catch (const cuda::Error& error) {
    throw workloads::Unavailable(error.what());
  }
}

bool is_out_of_gpu_memory(const std::exception& error) {
  const auto* from_cuda = dynamic_cast<const cuda::Error*>(&error);
  return from_cuda != nullptr && from_cuda->code() == cudaErrorMemoryAllocation;
}

std::string cuda_version() { return dotted(CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

}  // namespace weft::harness

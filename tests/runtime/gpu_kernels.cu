#include "runtime/gpu_kernels.hpp"

namespace weft::testing::kernels {
namespace {

__global__ void advance_kernel(std::uint64_t* value, std::uint64_t step) { *value = *value * 3 + step; }

__global__ void early_kernel(std::uint64_t* value, std::uint64_t step) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  *value = *value * 3 + step;
}

__global__ void is_below_kernel(const std::uint64_t* value, std::uint64_t bound, int* flag) { *flag = *value < bound; }

__global__ void sum_kernel(const std::uint64_t* values, int count, std::uint64_t* total) {
  std::uint64_t sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  *total = sum;
}

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void linger_kernel(std::uint64_t limit_ns, const volatile std::uint64_t* flag) {
  for (const std::uint64_t start = now_ns(); now_ns() - start < limit_ns && (flag == nullptr || *flag == 0);) {
    __nanosleep(2000);
  }
}

__global__ void never_used_kernel(std::uint64_t* value) { *value = 77; }

}  // namespace

void load() {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, advance_kernel);
  cudaFuncGetAttributes(&attributes, is_below_kernel);
  cudaFuncGetAttributes(&attributes, sum_kernel);
  cudaFuncGetAttributes(&attributes, linger_kernel);
}

void advance(cudaStream_t stream, std::uint64_t* value, std::uint64_t step) {
  advance_kernel<<<1, 1, 0, stream>>>(value, step);
}

void sum(cudaStream_t stream, const std::uint64_t* values, int count, std::uint64_t* total) {
  sum_kernel<<<1, 1, 0, stream>>>(values, count, total);
}

void linger(cudaStream_t stream, int limit_ms, const std::uint64_t* flag) {
  linger_kernel<<<1, 1, 0, stream>>>(limit_ms * 1'000'000ULL, flag);
}

void never_used(cudaStream_t stream, std::uint64_t* value) { never_used_kernel<<<1, 1, 0, stream>>>(value); }

void advance_early(cudaStream_t stream, std::uint64_t* value, std::uint64_t step, cudaEvent_t launched) {
  advance(stream, value, step);
  cudaLaunchAttribute attributes[2]{};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeProgrammaticEvent;
  attributes[1].val.programmaticEvent.event = launched;
  const cudaLaunchConfig_t config{{1, 1, 1}, {1, 1, 1}, 0, stream, attributes, 2};
  cudaLaunchKernelEx(&config, early_kernel, value, step);
}

void is_below(cudaStream_t stream, const std::uint64_t* value, std::uint64_t bound, int* flag) {
  is_below_kernel<<<1, 1, 0, stream>>>(value, bound, flag);
}

void too_wide(cudaStream_t stream) { linger_kernel<<<1, 5000, 0, stream>>>(0, nullptr); }

}  // namespace weft::testing::kernels

#include "cuda/cuda_scope.hpp"

#include <weft/cuda/per_stream.hpp>

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>

namespace weft::detail {
namespace {

/// The runtime has loaded the driver by now. Linking it would keep a program from starting where there is none.
struct Driver {
  template <class Function>
  Function* find(const char* name) const noexcept {
    return reinterpret_cast<Function*>(dlsym(library, name));
  }

  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  decltype(&cuDeviceGet) get_device = find<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain = find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuCtxPushCurrent) push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(&cuCtxPopCurrent) pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  /// By ordinal. It is never freed, since a static TaskSystem may end later.
  std::atomic<CUcontext>* contexts = new std::atomic<CUcontext>[cuda::device_count()] {};
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

}  // namespace

cudaError_t open_context(int ordinal) {
  if (const cudaError_t code = cudaInitDevice(ordinal, 0, 0); code != cudaSuccess) return code;
  if (driver().contexts[ordinal].load() != nullptr) return cudaSuccess;
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUresult result = driver().get_device(&device, ordinal);
  if (result == CUDA_SUCCESS) result = driver().retain(&context, device);
  if (result == CUDA_SUCCESS) driver().contexts[ordinal].store(context);
  return static_cast<cudaError_t>(result);  // The two have the same numbers.
}

void push_context(int ordinal) noexcept { driver().push(driver().contexts[ordinal].load()); }

void pop_context() noexcept {
  CUcontext popped = nullptr;
  driver().pop(&popped);
}

CudaScope::CudaScope(int ordinal) noexcept {
  push_context(ordinal);
  cudaThreadExchangeStreamCaptureMode(&previous_mode_);
}

CudaScope::~CudaScope() {
  cudaThreadExchangeStreamCaptureMode(&previous_mode_);
  pop_context();
}

void call_on_gpu(int ordinal, const std::function<void()>& call) noexcept {
  const CudaScope scope(ordinal);
  call();
}

}  // namespace weft::detail

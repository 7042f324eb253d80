// How much memory the scans take from CUDA, seen by standing between the runtime and CUDA's two allocators.

#include "support/gpu.hpp"
#include "workloads/scan/commands.hpp"

#include <weft/workloads/scan_cuda.hpp>

#include <dlfcn.h>

#include <atomic>

namespace {

std::atomic<std::size_t> pinned_bytes_asked{0};
std::atomic<std::size_t> device_bytes_asked{0};
std::atomic<bool> device_is_full{false};

template <class Function>
Function* cuda_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's names are not in our style.
extern "C" cudaError_t cudaHostAlloc(void** block, std::size_t bytes, unsigned flags) {
  pinned_bytes_asked += bytes;
  return cuda_function<cudaError_t(void**, std::size_t, unsigned)>("cudaHostAlloc")(block, bytes, flags);
}

extern "C" cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  if (device_is_full) return cudaErrorMemoryAllocation;
  device_bytes_asked += bytes;
  return cuda_function<cudaError_t(void**, std::size_t)>("cudaMalloc")(block, bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace weft::testing {
namespace {

TEST(GpuHugeScan, OfHostMemoryTakesOneRingOfSlots) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 4});
  cuda::Device gpu(tasks);
  std::vector<std::uint32_t> values(std::size_t{1} << 28, 1);
  pinned_bytes_asked = device_bytes_asked = 0;
  tasks.wait(workloads::exclusive_scan_host(tasks, gpu, values, std::span(values)));
  EXPECT_EQ(pinned_bytes_asked, 64U << 20);
  EXPECT_LT(device_bytes_asked, 65U << 20);
  std::size_t right = 0;
  while (right < values.size() && values[right] == right) ++right;
  EXPECT_EQ(right, values.size());
}

TEST(GpuVectorCommands, KeepTheirOutputWhenTheDeviceIsFull) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  std::string longer;
  for (int i = 0; i < 5000; ++i) longer += "1\n";
  for (const char* name : {"scan", "compact", "repeats"}) {
    const VectorCommand command(name, "tuned", context);
    const std::string earlier = command("4 4 0 7");
    device_is_full = true;
    EXPECT_THROW(command(longer), cuda::Error) << name;
    device_is_full = false;
    EXPECT_EQ(command.output(), earlier) << name;
  }
}

}  // namespace
}  // namespace weft::testing

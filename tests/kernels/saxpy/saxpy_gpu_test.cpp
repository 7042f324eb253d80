#include <weft/kernels/saxpy_cuda.hpp>

#include "kernels/saxpy/saxpy_case.hpp"
#include "support/gpu.hpp"

namespace weft::kernels {
namespace {

void run_on_device(cuda::Device& gpu, testing::SaxpyCase& one) {
  const auto copy = gpu.device_buffer<float>(one.memory.size());
  const std::size_t bytes = copy.span().size_bytes();
  cuda::check(cudaMemcpy(copy.data(), one.memory.data(), bytes, cudaMemcpyHostToDevice), "upload");
  one.call(saxpy_cuda, copy.span(), cudaStream_t{});
  cuda::check(cudaGetLastError(), "saxpy");
  cuda::check(cudaMemcpy(one.memory.data(), copy.data(), bytes, cudaMemcpyDeviceToHost), "download");
}

TEST(GpuSaxpyKernel, GivesTheSameBitsAtEverySizeAndAlignment) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 1});
  cuda::Device gpu(tasks);
  for (const std::size_t size : {0, 1, 2, 3, 4, 7, 1023, 1024, 1025, 1027, 70'001}) {
    for (std::size_t offset = 0; offset < 4; ++offset) {
      for (const std::size_t skew : {0, 1}) {
        testing::SaxpyCase one(size, offset + skew, offset, offset + 2 * skew, (size + offset) % 2 == 1);
        run_on_device(gpu, one);
        ASSERT_TRUE(one.is_right());
      }
    }
  }
}

}  // namespace
}  // namespace weft::kernels

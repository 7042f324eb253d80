#include <weft/kernels/saxpy_cuda.hpp>

#include "kernels/saxpy/saxpy_case.hpp"
#include "support/gpu.hpp"

namespace weft::kernels {
namespace {

void run_on_device(cuda::Device& gpu, testing::SaxpyCase& one, unsigned block_threads) {
  const auto copy = gpu.device_buffer<float>(one.memory.size());
  const std::size_t bytes = copy.span().size_bytes();
  cuda::check(cudaMemcpy(copy.data(), one.memory.data(), bytes, cudaMemcpyHostToDevice), "upload");
  one.call(saxpy, copy.span(), cudaStream_t{}, block_threads);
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
        for (const unsigned block_threads : {16U, 100U, 256U, 1024U}) {
          testing::SaxpyCase one(size, offset + skew, offset, offset + 2 * skew, (size + offset) % 2 == 1);
          run_on_device(gpu, one, block_threads);
          ASSERT_TRUE(one.is_right()) << block_threads << " threads a block";
        }
      }
    }
  }
}

}  // namespace
}  // namespace weft::kernels

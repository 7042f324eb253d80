#include <weft/cuda.hpp>
#include <weft/weft.hpp>

#include <cstdio>

int main() {
  if (weft::cuda::device_count() == 0) {
    std::puts("no GPU");
    return 0;
  }
  unsigned char byte = 0;
  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);
  auto buffer = gpu.device_buffer<unsigned char>(1);
  const auto write = [&](cudaStream_t stream) {
    weft::cuda::check(cudaMemsetAsync(buffer.data(), 7, 1, stream), "writing");
  };
  const weft::Launch written = gpu.launch(write, {.name = "write"});
  tasks.wait(gpu.download<unsigned char>({buffer.data(), 1}, {&byte, 1}, {.name = "read", .after = {written}}));
  std::printf("GPU wrote %d\n", byte);
}

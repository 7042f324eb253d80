// Batches pass through the CPU, the GPU and the CPU again. No edge joins two batches, so their stages overlap.
//
//   fill --> upload --> triple --> download --> check

#include <weft/cuda.hpp>
#include <weft/weft.hpp>

#include <atomic>
#include <iostream>
#include <vector>

namespace {

constexpr unsigned batch_size = 1U << 18;
constexpr unsigned block_size = 256;
constexpr unsigned batch_count = 4;

__global__ void triple(unsigned* values) { values[blockIdx.x * block_size + threadIdx.x] *= 3; }

struct Batch {
  std::vector<unsigned> host = std::vector<unsigned>(batch_size);
  weft::cuda::DeviceBuffer<unsigned> device;
};

}  // namespace

int main() {
  if (weft::cuda::device_count() == 0) {
    std::cout << "no GPU\n";
    return 77;
  }
  std::vector<Batch> batches(batch_count);
  std::atomic<unsigned> wrong = 0;

  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);
  for (unsigned number = 0; number < batch_count; ++number) {
    Batch& batch = batches[number];
    batch.device = gpu.device_buffer<unsigned>(batch_size);

    const auto fill = [&batch, number](std::size_t i) { batch.host[i] = number + static_cast<unsigned>(i); };
    const auto enqueue = [values = batch.device.data()](cudaStream_t stream) {
      triple<<<batch_size / block_size, block_size, 0, stream>>>(values);
    };
    const auto check = [&batch, &wrong, number](std::size_t i) {
      if (batch.host[i] != 3 * (number + i)) ++wrong;
    };

    weft::Launch last = tasks.launch(batch_size, fill, {.name = "fill"});
    last = gpu.upload<unsigned>(batch.host, batch.device.span(), {.name = "upload", .after = {last}});
    last = gpu.launch(enqueue, {.name = "triple", .after = {last}});
    last = gpu.download<unsigned>(batch.device.span(), batch.host, {.name = "download", .after = {last}});
    tasks.launch(batch_size, check, {.name = "check", .after = {last}});
  }
  tasks.sync();

  std::cout << wrong << " of " << batch_count * batch_size << " values are wrong\n";
  return wrong == 0 ? 0 : 1;
}

#include "machine/gpus.hpp"

#include <weft/cuda.hpp>

#include <atomic>
#include <thread>

namespace weft::harness {
namespace {

__global__ void poll(const volatile int* flag) {
  while (*flag == 0) __nanosleep(100'000);
}

}  // namespace

void run_endless_kernel(workloads::Context& context, const std::function<void()>& until) {
  const auto flag = context.gpu->pinned_buffer<int>(1);
  *flag.data() = 0;
  const Launch kernel = context.gpu->launch(
      [flag = flag.data()](cudaStream_t stream) { poll<<<1, 1, 0, stream>>>(flag); }, {.name = "poll a flag"});
  const Launch save = context.tasks.launch(1, [](std::size_t) {}, {.name = "save", .after = {kernel}});
  const std::jthread releaser([&] {
    until();
    std::atomic_ref(*flag.data()).store(1);
  });
  context.tasks.wait(save);
}

}  // namespace weft::harness

#include <weft/cuda.hpp>
#include <weft/weft.hpp>

#include <cstdio>

namespace {

__global__ void kernel() {}

template <class Call>
const char* outcome(Call call) {
  try {
    call();
    return "done";
  } catch (const weft::cuda::Error&) {
    return "failed";
  }
}

}  // namespace

int main() {
  if (weft::cuda::device_count() == 0) return std::puts("no GPU") < 0;
  weft::TaskSystem tasks({.variant = weft::Variant::serial});
  weft::cuda::Device gpu(tasks);
  const auto launch = [&](unsigned threads) {
    return gpu.launch([=](cudaStream_t s) { kernel<<<1, threads, 0, s>>>(); });
  };
  const char* launched = outcome([&] { tasks.wait(launch(4096)); });
  const char* recorded = outcome([&] { return tasks.record([&] { launch(4096); }); });
  kernel<<<1, 4096>>>();  // An earlier error is not the launch's.
  std::printf("%s, %s when recorded, then %s\n", launched, recorded, outcome([&] { tasks.wait(launch(32)); }));
}

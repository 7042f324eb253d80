#pragma once

#include "platform/tuning.hpp"
#include "runtime/fixture.hpp"
#include "runtime/gpu_kernels.hpp"
#include "support/gpu.hpp"

namespace weft::testing {

class GpuTest : public SystemTest {
 protected:
  static constexpr int width = 4 * detail::tuning::max_streams;

  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu.emplace(tasks());
    kernels::load();
    // Pinned memory, which both sides can read and write.
    memory_ = gpu->pinned_buffer<std::uint64_t>(width + 2);
    std::ranges::fill(memory_.span(), 0);
  }

  [[nodiscard]] std::uint64_t* value(int index = 0) const { return memory_.data() + index; }
  [[nodiscard]] std::uint64_t* total() const { return value(width); }
  Launch advance(int index, std::uint64_t step, const LaunchOptions& options = {}) {
    return gpu->launch([this, index, step](cudaStream_t s) { kernels::advance(s, value(index), step); }, options);
  }
  Launch linger(int ms, const LaunchOptions& options = {}) {
    return gpu->launch([ms](cudaStream_t s) { kernels::linger(s, ms); }, options);
  }
  /// A kernel that runs until `release`.
  Launch long_kernel() {
    return gpu->launch([this](cudaStream_t s) { kernels::linger(s, 5000, value(width + 1)); });
  }
  void release() { std::atomic_ref(*value(width + 1)) = 1; }
  /// Returns once `launch` is enqueued.
  void await_enqueue(const Launch& launch) {
    const Event enqueued = tasks().event();
    gpu->launch([enqueued](cudaStream_t) { enqueued.set(); }, {.after = {launch}});
    tasks().wait(enqueued);
  }

  std::optional<cuda::Device> gpu;

 private:
  cuda::PinnedBuffer<std::uint64_t> memory_;
};

}  // namespace weft::testing

#include "render/bench/device_drift.hpp"

namespace weft::workloads::render {
namespace {

constexpr unsigned block_threads = 256;

__global__ void place_kernel(const Drift* drifts, kernels::render::Circle* circles, unsigned count, unsigned frame) {
  if (const unsigned i = blockIdx.x * block_threads + threadIdx.x; i < count) drifts[i].place(circles[i], frame);
}

}  // namespace

void place_on_device(std::span<const Drift> drifts, std::span<kernels::render::Circle> circles, std::uint32_t frame,
                     cudaStream_t stream) {
  const auto count = static_cast<unsigned>(drifts.size());
  place_kernel<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream>>>(drifts.data(), circles.data(),
                                                                                          count, frame);
}

}  // namespace weft::workloads::render

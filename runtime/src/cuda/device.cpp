#include <weft/cuda/device.hpp>

#include "cuda/buffer_pool.hpp"
#include "cuda/cuda_api.hpp"
#include "cuda/cuda_scope.hpp"
#include "device/device_queue.hpp"
#include "device/foreign_streams.hpp"
#include "replay/recording.hpp"
#include "system.hpp"

#include <weft/cuda/error.hpp>
#include <weft/detail/as_one.hpp>

#include <cstdint>
#include <stdexcept>

namespace weft::cuda {
namespace {

/// One GPU in one TaskSystem. It keeps the buffer pool, so that the pool's last owner is never a closure that the
/// watcher destroys: freeing the pool would hold the watcher until the whole device is idle.
class CudaQueue : public detail::DeviceQueue {
 public:
  CudaQueue(detail::Core& core, int ordinal, std::shared_ptr<detail::BufferPool> buffers)
      : DeviceQueue(core, detail::make_cuda_api(ordinal), ordinal), buffers_(std::move(buffers)) {}

  void stop() noexcept override {
    DeviceQueue::stop();
    buffers_.reset();
  }

 private:
  std::shared_ptr<detail::BufferPool> buffers_;
};

int checked_ordinal(int ordinal) {
  int count = 0;
  cudaError_t code = cudaGetDeviceCount(&count);
  if (code == cudaSuccess && (ordinal < 0 || ordinal >= count)) code = cudaErrorInvalidDevice;
  if (code == cudaSuccess) code = detail::open_context(ordinal);
  if (code != cudaSuccess) cudaGetLastError();
  check(code, "cannot use GPU " + std::to_string(ordinal));
  return ordinal;
}

}  // namespace

int device_count() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

Device::Device(TaskSystem& tasks, int ordinal)
    : ordinal_(checked_ordinal(ordinal)),
      core_(detail::Handles::core(tasks)),
      buffers_(detail::BufferPool::of(ordinal)),
      queue_(&static_cast<detail::DeviceQueue&>(detail::System::of(*core_).service(
          ordinal, [&] { return std::make_unique<CudaQueue>(*core_, ordinal, buffers_); }))) {}

Launch Device::launch_closure(detail::Closure closure, const LaunchOptions& options, std::source_location where) {
  return queue_->launch(closure, options, where);
}

Launch Device::follow(cudaStream_t theirs, const LaunchOptions& options, std::source_location where) {
  return detail::follow_stream(*queue_, theirs, options, where);
}

Launch Device::follow(cudaEvent_t theirs, const LaunchOptions& options, std::source_location where) {
  return detail::follow_marker(*queue_, theirs, options, where);
}

void Device::hand_over(const Launch& mine, cudaStream_t theirs, const LaunchOptions& options,
                       std::source_location where) {
  detail::hand_over(*queue_, mine, theirs, options, where);
}

Launch Device::replay_while(const Graph& graph, const int* keep_going, std::size_t most_rounds,
                            const LaunchOptions& options, std::source_location where) {
  return detail::replay_on_device(*queue_, *core_, graph, keep_going, most_rounds, options, where);
}

detail::PooledBlock Device::allocate(detail::Memory memory, std::size_t count, std::size_t element_size) {
  if (count > PTRDIFF_MAX / element_size) {
    throw Error(cudaErrorMemoryAllocation,
                "cannot allocate " + std::to_string(count) + " elements of " + std::to_string(element_size) + " bytes");
  }
  detail::PooledBlock block = buffers_->allocate(memory, count * element_size);
  core_->observers.tell(&detail::Observer::allocated,
                        std::span(static_cast<const std::byte*>(block.get()), count * element_size));
  return block;
}

}  // namespace weft::cuda

weft::detail::Core& weft::detail::core_of(cuda::Device& gpu) noexcept { return *Handles::core(gpu); }

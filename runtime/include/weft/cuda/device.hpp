#pragma once

#include <weft/cuda/buffer.hpp>
#include <weft/detail/closure.hpp>
#include <weft/task_system.hpp>

#include <cuda_runtime_api.h>

#include <concepts>
#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

namespace weft {

namespace detail {
class DeviceQueue;
/// The stream of the GPU launch whose callback this thread is in.
[[nodiscard]] void* current_stream() noexcept;

/// Each copy of the CUDA runtime keeps its own last error, and nvcc links a program with a copy that is not weft's.
/// This asks the caller's. It is null in a program that links none.
[[gnu::weakref("cudaGetLastError"), maybe_unused]] static cudaError_t take_callers_error();
/// The one that weft asks anyway. A call costs a hundredth of a kernel's launch.
extern cudaError_t (*const take_own_error)();
/// Makes the caller's the error of the launch whose callback this thread is in.
void leave_error(cudaError_t code) noexcept;
}  // namespace detail

namespace cuda {

/// The number of GPUs that can be used: 0 with no driver or no GPU.
[[nodiscard]] int device_count() noexcept;

/// One GPU as part of a TaskSystem. It may be destroyed while its launches are pending.
class Device {
 public:
  /// Throws `Error` when there is no such GPU.
  explicit Device(TaskSystem& tasks, int ordinal = 0);

  /// Schedules `enqueue(stream)`, which runs on a CPU thread, puts work on `stream` and returns. The launch ends when
  /// the device has done that work, and only then is `enqueue` destroyed.
  ///
  /// It is called once the CPU predecessors have ended and the predecessors on this GPU are enqueued. So only the work
  /// it enqueues sees their writes: to read them on the host, put a CPU launch between.
  template <std::invocable<cudaStream_t> Enqueue>
  Launch launch(Enqueue&& enqueue, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    auto task = [body = std::forward<Enqueue>(enqueue)](std::size_t) mutable {
      cudaError_t (*take_error)() = &detail::take_callers_error;
      if (take_error == detail::take_own_error) take_error = nullptr;
      if (take_error != nullptr) take_error();
      static_cast<void>(body(static_cast<cudaStream_t>(detail::current_stream())));
      if (const cudaError_t code = take_error != nullptr ? take_error() : cudaSuccess) detail::leave_error(code);
    };
    return launch_closure(detail::stored<decltype(task)>(task), options, where);
  }

  /// A launch that stands for all that is enqueued by now on a stream of someone else's. Launches on this GPU that come
  /// after it wait on the device.
  Launch follow(cudaStream_t theirs, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());
  /// The same for an event's latest record. The event may be recorded again or destroyed at once.
  Launch follow(cudaEvent_t theirs, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current());

  /// Makes what is enqueued on `theirs` from now on wait for `mine`. It returns once `mine` is enqueued, or has ended
  /// if it is no launch on this GPU, and until then it is like `TaskSystem::wait`.
  void hand_over(const Launch& mine, cudaStream_t theirs, const LaunchOptions& options = {},
                 std::source_location where = std::source_location::current());

  /// Replays `graph` while `*keep_going`, which the device reads before each round, is not zero, and `most_rounds`
  /// times at most. Throws `std::invalid_argument` unless all the graph's launches are on this GPU.
  Launch replay_while(const Graph& graph, const int* keep_going, std::size_t most_rounds,
                      const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

  /// `count` elements of device memory. Throws `Error` when the device has too little.
  template <class T>
  [[nodiscard]] DeviceBuffer<T> device_buffer(std::size_t count) {
    return {allocate(detail::Memory::device, count, sizeof(T)), count};
  }

  /// `count` elements of page-locked host memory. Throws `Error` when the host has too little.
  template <class T>
  [[nodiscard]] PinnedBuffer<T> pinned_buffer(std::size_t count) {
    return {allocate(detail::Memory::pinned, count, sizeof(T)), count};
  }

  /// Copies pageable host memory to the device, through pinned chunks that CPU tasks fill while earlier ones travel.
  /// Both spans must have the same size and live until the returned launch has ended.
  template <class T>
  Launch upload(std::span<const std::type_identity_t<T>> host, std::span<T> device, const LaunchOptions& options = {},
                std::source_location where = std::source_location::current()) {
    return upload_bytes(std::as_bytes(host), std::as_writable_bytes(device), options, where);
  }

  /// The reverse of `upload`.
  template <class T>
  Launch download(std::span<const std::type_identity_t<T>> device, std::span<T> host, const LaunchOptions& options = {},
                  std::source_location where = std::source_location::current()) {
    return download_bytes(std::as_bytes(device), std::as_writable_bytes(host), options, where);
  }

  [[nodiscard]] int ordinal() const noexcept { return ordinal_; }

 private:
  friend struct detail::Handles;

  Launch launch_closure(detail::Closure closure, const LaunchOptions& options, std::source_location where);
  detail::PooledBlock allocate(detail::Memory memory, std::size_t count, std::size_t element_size);
  Launch upload_bytes(std::span<const std::byte> host, std::span<std::byte> device, const LaunchOptions& options,
                      std::source_location where);
  Launch download_bytes(std::span<const std::byte> device, std::span<std::byte> host, const LaunchOptions& options,
                        std::source_location where);

  int ordinal_;
  std::shared_ptr<detail::Core> core_;
  std::shared_ptr<detail::BufferPool> buffers_;
  detail::DeviceQueue* queue_;  // Owned by core_.
};

}  // namespace cuda
}  // namespace weft

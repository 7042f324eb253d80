#pragma once

// GPU launches as part of the graph.
//
// A GPU launch is two nodes. The *enqueue* node is an ordinary task that calls the callback. It depends on the CPU
// predecessors and on the enqueue nodes of the GPU ones, whose work it waits for on the device: by following them on
// their stream, or through their markers. The *device* node, which the handle names, owns the closure and depends on
// the enqueue node and on the GPU predecessors' device nodes. Enqueueing puts a hold on it, which the watcher thread
// releases when the marker behind the work has passed.
//
// A stream carries one chain at a time, so a long kernel delays only its own dependents. When no stream is free, or the
// chain's is full, the task puts a hold on its own node and returns, and the watcher releases that when there is room.
// So no worker ever blocks on the device.

#include "core.hpp"
#include "device/device_api.hpp"
#include "graph/launching.hpp"

#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace weft::detail {

/// The stream of the GPU launch whose callback this thread is in.
[[nodiscard]] void* current_stream() noexcept;

class DeviceQueue : public Service {
 public:
  static constexpr std::size_t max_streams = 64;
  /// The driver blocks a caller at about a thousand queued operations, and a launch makes two or more.
  static constexpr std::size_t max_in_flight_per_stream = 128;

  DeviceQueue(Core& core, std::unique_ptr<DeviceApi> api, int ordinal);

  /// `closure` is called with index 0.
  [[nodiscard]] Launch launch(Closure closure, const LaunchOptions& options, std::source_location where);

  [[nodiscard]] bool is_idle() override;
  void stop() noexcept override;

 private:
  struct Stream;

  struct GpuLaunch : Offload {
    explicit GpuLaunch(DeviceQueue& its_queue) noexcept : queue(its_queue) {}
    [[nodiscard]] std::string whereabouts() const override;

    DeviceQueue& queue;
    Node* node = nullptr;                  ///< The device node.
    std::atomic<Stream*> stream{nullptr};  ///< Set, under the mutex, while it is in flight.
    DeviceApi::Marker marker = nullptr;
  };

  struct Stream {
    DeviceApi::Stream handle;
    std::size_t number;
    std::deque<GpuLaunch*> in_flight{};
    bool is_taken = false;              ///< A callback is using it.
    std::vector<Node*> waiting_room{};  ///< Enqueue nodes that found it full.
  };

  [[nodiscard]] static GpuLaunch& gpu_launch_of(const Launch& launch) noexcept;

  // On the thread that runs the enqueue node.
  void enqueue(GpuLaunch& launch, const std::vector<Launch>& predecessors);
  [[nodiscard]] Stream* take_stream(GpuLaunch& launch, const std::vector<Launch>& predecessors);
  [[nodiscard]] Stream* choose_stream(GpuLaunch& launch, const std::vector<Launch>& predecessors);
  void hand_to_watcher(GpuLaunch& launch, Stream& stream);
  void put_down(Stream& stream);
  void require(DeviceApi::Code code, const GpuLaunch& launch) const;

  // On the watcher thread.
  void watch() noexcept;
  [[nodiscard]] bool poll(std::vector<GpuLaunch*>& oldest, Lane& lane);
  void retire_oldest(Stream& stream, std::vector<Node*>& to_release);
  void fail_in_flight(DeviceApi::Code fault, std::vector<Node*>& to_release);

  Core& core_;
  const std::unique_ptr<DeviceApi> api_;
  const int ordinal_;

  std::mutex mutex_;
  std::deque<Stream> streams_;
  std::vector<Stream*> free_streams_;
  std::vector<DeviceApi::Marker> free_markers_;
  std::deque<Node*> waiting_for_stream_;
  DeviceApi::Code fault_ = DeviceApi::success;
  std::string fault_context_;

  std::atomic<bool> has_news_{false};  ///< Something changed that the watcher has not seen.
  std::atomic<int> enqueueing_{0};
  std::atomic<bool> stopping_{false};
  Parker watcher_parker_;
  std::thread watcher_;
};

}  // namespace weft::detail

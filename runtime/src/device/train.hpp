#pragma once

// Launches of a chain that one task enqueues in a row. A task and a marker for each would add a third to the driver's
// call, and no other thread can hide that.
//
// The first launch is the *engine*. Its task calls the callbacks of the *cars* behind it, and it stands for them on the
// device, so they all end together. Nobody must notice that: each has no handle, no destructor and only one successor.
// A stall report sees only markers, so they must also have one name and line, and have proved short.
//
// A car's enqueue node is left with nothing to run, and is put behind the engine's *device* node. So the watcher ends
// the cars, while the task's thread goes on with the launch that follows the train.
//
//   before   engine.enqueue -> car.enqueue -> car.enqueue -> next.enqueue
//   after    engine.enqueue -> next.enqueue
//            engine.device  -> car.enqueue -> car.enqueue

#include "device/device_queue.hpp"

namespace weft::detail {

class DeviceQueue::Train {
 public:
  /// For the launcher, once both nodes of `launch` are in the graph. If it is the only successor of its only
  /// predecessor on this GPU, is alike and has no timeout, it becomes that one's `alike`. Only a timeout cuts an edge
  /// within a group, and alike launches are in one group. So it lasts until the predecessor has ended.
  static void couple(GpuLaunch& launch) noexcept;

  /// The engine's callback has returned. It may grow to `room` launches.
  Train(GpuLaunch& engine, bool has_failed, std::size_t room) noexcept;

  /// Whether its last launch has only an alike follower.
  [[nodiscard]] bool has_follower() const noexcept { return next_ != nullptr; }
  /// Makes that a car if it may be one, whose callback the caller must then call.
  [[nodiscard]] GpuLaunch* add_car() noexcept;
  /// The last car's callback has failed.
  void fail_car(const std::exception_ptr& error) noexcept;
  /// Moves the edges. The engine must be in flight.
  void depart() noexcept;

 private:
  [[nodiscard]] bool may_go_on() const noexcept;
  [[nodiscard]] static GpuLaunch* only_follower(const GpuLaunch& launch) noexcept;
  [[nodiscard]] static bool board(GpuLaunch& launch) noexcept;
  void prefetch() const noexcept;

  GpuLaunch& engine_;
  Lane& lane_;
  GpuLaunch* first_car_ = nullptr;
  GpuLaunch* last_ = &engine_;
  GpuLaunch* next_;  ///< It cannot start or end before `last_` has, or the train departs.
  std::size_t room_;
};

}  // namespace weft::detail

#pragma once

// A thread that looks at a TaskSystem a few times per `stall_after`, and reports when work stands still or on SIGUSR1.
// With nothing outstanding it dozes, as WatchdogLink describes.

#include "diagnosis/alarm.hpp"
#include "platform/thread.hpp"

#include <atomic>
#include <memory>
#include <string>
#include <thread>

namespace weft::detail {

class Core;

class Watchdog {
 public:
  explicit Watchdog(Core& core);
  ~Watchdog();

  /// Starts the thread, if the settings need one.
  void start() noexcept;
  void stop() noexcept;

  [[nodiscard]] bool is_this_thread() const noexcept { return id_.load() == std::this_thread::get_id(); }

  /// TaskSystem::report. With `only_of_stall`, it is empty if nothing has stalled.
  [[nodiscard]] std::string report(bool only_of_stall = false);

 private:
  struct Record;

  void watch() noexcept;
  [[nodiscard]] bool look(Nanoseconds elapsed) noexcept;

  Core& core_;
  Alarm::Lease alarm_;
  std::unique_ptr<Record> record_;
  std::atomic<bool> is_stopping_{false};
  std::atomic<std::thread::id> id_{};
  Thread thread_;
};

}  // namespace weft::detail

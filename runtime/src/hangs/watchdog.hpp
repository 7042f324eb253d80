#pragma once

// A thread that looks at a TaskSystem a few times per `stall_after`, and reports when work stands still or on SIGUSR1.
//
// With nothing outstanding it dozes, and sets no timer. It says so, looks once more, and only then parks. A thread that
// launches counts its launch, then reads the flag, both sequentially consistent. A wait, which may be for an event
// with nothing else outstanding, shows itself and then exchanges the flag before it sleeps.

#include "hangs/alarm.hpp"
#include "platform/processor.hpp"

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

  void notice_launch() noexcept {
    if (is_dozing_.load()) [[unlikely]] {
      notice_wait();
    }
  }
  void notice_wait() noexcept {
    if (is_dozing_.exchange(false)) alarm_->parker.unpark();
  }

  /// Changes with each look.
  [[nodiscard]] std::uint32_t looks() const noexcept { return looks_.load(relaxed); }
  [[nodiscard]] bool is_this_thread() const noexcept { return id_.load() == std::this_thread::get_id(); }

  /// TaskSystem::report. With `only_of_stall`, it is empty if nothing has stalled.
  [[nodiscard]] std::string report(bool only_of_stall = false);

 private:
  struct Record;

  void watch() noexcept;
  [[nodiscard]] bool look(Nanoseconds elapsed) noexcept;

  alignas(line_pair) std::atomic<bool> is_dozing_{false};
  std::atomic<std::uint32_t> looks_{0};
  alignas(line_pair) Core& core_;
  Alarm::Lease alarm_;
  std::unique_ptr<Record> record_;
  std::atomic<bool> is_stopping_{false};
  std::atomic<std::thread::id> id_{};
  std::thread thread_;
};

}  // namespace weft::detail

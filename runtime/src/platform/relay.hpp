#pragma once

#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace weft::detail {

/// Threads that follow one another. Each joins the one before it first, so whoever starts it never waits, and what the
/// earlier one used is now its own.
class Relay {
 public:
  /// The thread before must have begun its `work`. Throws if the system will not start another.
  void start(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    earlier_ = std::exchange(last_, std::thread([this, work = std::move(work)] {
                               join(earlier_);
                               work();
                             }));
  }

  void join() noexcept { join(last_); }

 private:
  void join(std::thread& thread) noexcept {
    std::unique_lock lock(mutex_);
    std::thread taken = std::move(thread);
    lock.unlock();
    if (taken.joinable()) taken.join();
  }

  std::mutex mutex_;
  std::thread last_;
  std::thread earlier_;
};

}  // namespace weft::detail

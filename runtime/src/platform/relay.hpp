#pragma once

#include "platform/thread.hpp"

#include <functional>
#include <mutex>
#include <utility>

namespace weft::detail {

/// Threads that follow one another. Each joins the one before it first, so whoever starts it never waits, and what the
/// earlier one used is now its own.
class Relay {
 public:
  /// The thread before must have begun its `work`. Throws if the system will not start another.
  void start(const ThreadTraits& traits, const char* name, std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    earlier_ = std::exchange(last_, Thread(traits, name, [this, work = std::move(work)] {
                               join(earlier_);
                               work();
                             }));
  }

  void join() noexcept { join(last_); }

 private:
  void join(Thread& thread) noexcept {
    std::unique_lock lock(mutex_);
    Thread taken = std::move(thread);
    lock.unlock();
    taken.join();
  }

  std::mutex mutex_;
  Thread last_;
  Thread earlier_;
};

}  // namespace weft::detail

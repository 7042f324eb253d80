#pragma once

#include "execution/core.hpp"
#include "runtime/fixture.hpp"

#include <thread>

namespace weft::testing {

/// Lets work outlast the destructor's checks for a system that is stuck. Make it on the thread that will destroy.
class DestructorWatch {
 public:
  explicit DestructorWatch(TaskSystem& tasks) : closer_(detail::Handles::core(tasks)->lane()) {}

  /// Returns once the destructor has napped several times, with a check after each. At once if the destructor itself
  /// runs the caller, and so checks nothing.
  void await_checks() const {
    if (std::this_thread::get_id() == thread_) return;
    constexpr std::uint64_t steps_a_nap = 2;
    const std::uint64_t enough = closer_.activity.load() + 10 * steps_a_nap;
    await([&] { return closer_.activity.load() >= enough; });
  }

 private:
  const detail::Lane& closer_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace weft::testing

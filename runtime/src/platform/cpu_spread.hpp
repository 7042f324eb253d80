#pragma once

#include "platform/spinning.hpp"

#include <sched.h>

namespace weft::detail {

/// Starts threads on CPUs of their own. Linux often puts a new thread where another runs, above all in a virtual
/// machine, and takes tens of milliseconds to part two that spin. Meanwhile every short loop waits for the one that is
/// not running.
class CpuSpread {
 public:
  /// The caller's CPU counts as taken.
  CpuSpread() noexcept;

  /// Moves the calling thread if its CPU is taken and it may use another. Its affinity stays as it was.
  void settle() noexcept;

 private:
  SpinLock lock_;  ///< A thread that slept here could wake on another CPU.
  cpu_set_t taken_{};
};

}  // namespace weft::detail

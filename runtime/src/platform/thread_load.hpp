#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>

namespace weft::detail {

/// Lets another thread ask the system about this one. That is safe after it has exited, too.
struct alignas(8) ThreadId {
  pid_t tid = 0;
  clockid_t cpu_clock = 0;

  [[nodiscard]] static ThreadId of_this_thread() noexcept;
};

struct ThreadLoad {
  std::string name;  ///< As `top -H` shows it. Empty without /proc.
  std::chrono::nanoseconds cpu_time{};
  bool is_runnable = false;  ///< It has a core, or is waiting for one.
};

[[nodiscard]] ThreadLoad load_of(ThreadId thread);

}  // namespace weft::detail

#pragma once

#include "platform/parker.hpp"

#include <atomic>
#include <cstdint>

namespace weft::detail {

/// Lets the watchdog doze with no timer while nothing is outstanding.
///
/// It says that it dozes, looks once more, and only then parks. A thread that launches counts its launch, then reads
/// the flag, both sequentially consistent. A wait, which may be for an event with nothing else outstanding, shows
/// itself and then exchanges the flag before it sleeps.
struct alignas(line_pair) WatchdogLink {
  std::atomic<bool> is_dozing{false};
  std::atomic<std::uint32_t> looks{0};
  Parker* parker = nullptr;  ///< Set before it first dozes.

  void notice_launch() noexcept {
    if (is_dozing.load()) [[unlikely]] {
      notice_wait();
    }
  }
  void notice_wait() noexcept {
    if (is_dozing.exchange(false)) parker->unpark();
  }
};

}  // namespace weft::detail

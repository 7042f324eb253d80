#include "platform/parker.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace weft::detail {

bool Parker::park(std::optional<Nanoseconds> timeout) noexcept {
  std::uint32_t expected = empty;
  if (state_.compare_exchange_strong(expected, asleep)) {
    if (timeout) {
      const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(*timeout);
      const timespec limit{.tv_sec = seconds.count(), .tv_nsec = (*timeout - seconds).count()};
      syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, asleep, &limit, nullptr, 0);
    } else {
      while (is_asleep()) syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, asleep, nullptr, nullptr, 0);
    }
  }
  // An exchange, not a store: it must acquire what the latest signaller wrote.
  return state_.exchange(empty) == signalled;
}

void Parker::wake() noexcept { syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0); }

}  // namespace weft::detail

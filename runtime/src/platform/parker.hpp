#pragma once

#include "platform/spinning.hpp"

#include <atomic>
#include <cstdint>
#include <optional>

namespace weft::detail {

/// Where one thread sleeps. A signal is kept until the next `park`, so it cannot fall between a check and the sleep.
/// Signals may be stale: the owner checks its condition again after each return.
///
/// A futex of its own, because libstdc++'s `atomic::wait` hashes all aligned words into one bucket.
class Parker {
 public:
  /// Owner only. Returns once signalled, or after `timeout`, and consumes the signal. Says whether there was one.
  bool park(std::optional<Nanoseconds> timeout = std::nullopt) noexcept;

  /// Leaves a signal, and says whether the owner sleeps and needs `wake`. Lets the system call wait for an unlock.
  [[nodiscard]] bool signal() noexcept { return state_.exchange(signalled) == asleep; }
  void wake() noexcept;
  void unpark() noexcept {
    if (signal()) wake();
  }

  [[nodiscard]] bool is_signalled() const noexcept { return state_.load(std::memory_order_relaxed) == signalled; }
  [[nodiscard]] bool is_asleep() const noexcept { return state_.load() == asleep; }

 private:
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t signalled = 1;
  static constexpr std::uint32_t asleep = 2;

  std::atomic<std::uint32_t> state_{empty};
};

/// A Parker that costs its wakers one load while the owner is awake.
///
/// The owner sets `may_sleep`, checks its condition, and parks. A waker makes the condition true, then reads
/// `may_sleep`. All four steps are sequentially consistent, so one side always sees the other.
struct Latch {
  Parker parker;
  std::atomic<bool> may_sleep{false};

  /// Says whether the caller must go on to `parker.wake()`.
  [[nodiscard]] bool signal() noexcept { return may_sleep.load() && parker.signal(); }
  void notify() noexcept {
    if (signal()) parker.wake();
  }
};

}  // namespace weft::detail

#pragma once

#include "platform/parker.hpp"

#include <atomic>
#include <memory>

namespace weft::detail {

/// Where a watchdog sleeps, and where SIGUSR1 reaches it. Alarms are reused and never freed, so that the signal's
/// handler can walk them with no lock.
struct Alarm {
  struct GiveBack {
    void operator()(Alarm* alarm) const noexcept;
  };
  using Lease = std::unique_ptr<Alarm, GiveBack>;

  /// The first that hears the signal installs the handler, for good. It passes the signal on to the program's own.
  [[nodiscard]] static Lease lease(bool hears_signal);

  Parker parker;
  std::atomic<bool> was_signalled{false};
  std::atomic<bool> hears_signal{false};
  std::atomic<bool> is_leased{true};
  Alarm* next = nullptr;
};

}  // namespace weft::detail

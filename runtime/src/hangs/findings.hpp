#pragma once

#include "hangs/blockers.hpp"
#include "hangs/progress.hpp"
#include "lane_status.hpp"
#include "platform/spinning.hpp"

#include <weft/options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::detail {

struct Settings;

/// Where the journals' ticks stood at a known time.
struct TickOrigin {
  std::uint64_t tick = ticks();
  Clock::time_point time = Clock::now();
};

/// All that a report says.
struct Findings {
  struct Thread {
    std::string name;
    bool uses_cpu = false;
    Nanoseconds time_in_state{};
  };
  struct Event {
    std::chrono::duration<double, std::nano> age;  ///< Events that share a reading of the clock are a tick apart.
    std::size_t thread;
    std::string text;
  };

  /// Watches the threads' CPU clocks for a moment first.
  [[nodiscard]] static Findings gather(Core& core, Progress progress, TickOrigin origin);

  Snapshot snapshot;
  std::optional<Nanoseconds> stall{};
  std::vector<OpenWait> stalled_waits{};
  Blockers blockers{};
  std::vector<Thread> threads{};  ///< One for each of the snapshot's.
  std::vector<Event> events{};    ///< Oldest first.
};

[[nodiscard]] std::string report_text(const Findings& findings, const Settings& settings);

/// Writes the pending graph as DOT, whole or not at all. Throws `std::system_error`.
void write_graph_file(const Findings& findings, const std::string& path);

}  // namespace weft::detail

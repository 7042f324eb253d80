#pragma once

#include "diagnosis/blockers.hpp"
#include "diagnosis/progress.hpp"
#include "platform/spinning.hpp"

#include <weft/options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::detail {

struct Settings;

/// All that a report says.
struct Findings {
  struct Thread {
    std::string name;
    bool uses_cpu = false;
    Nanoseconds time_in_state{};
  };
  struct Event {
    Nanoseconds age;
    std::size_t thread;
    std::string text;
  };

  /// Watches the threads' CPU clocks for a moment first.
  [[nodiscard]] static Findings gather(Core& core, Progress progress);

  Snapshot snapshot;
  std::optional<Nanoseconds> stall{};
  std::vector<OpenWait> stalled_waits{};
  Blockers blockers{};
  std::vector<Thread> threads{};        ///< One for each of the snapshot's.
  std::vector<Event> events{};          ///< Oldest first.
  std::vector<std::string> failures{};  ///< That no wait has reported.
  bool lacks_spares = false;
};

[[nodiscard]] std::string report_text(const Findings& findings, const Settings& settings);

/// Writes the pending graph as DOT, whole or not at all. Throws `std::system_error`.
void write_graph_file(const Findings& findings, const std::string& path);

}  // namespace weft::detail

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// How ready work gets onto threads. All four keep the same contract.
enum class Variant : std::uint8_t {
  serial,  ///< On the thread that waits, in launch order.
  spawn,   ///< On threads made for each launch.
  spin,    ///< On a pool that never sleeps.
  sleep,   ///< On a pool that spins for microseconds, then sleeps.
};

enum class LogLevel : std::uint8_t { trace, debug, info, warn, error, off };

/// The variant's name as `WEFT_RUNTIME` spells it.
[[nodiscard]] std::string_view to_string(Variant variant) noexcept;

/// Settings of a TaskSystem. Each one left unset follows the environment variable named beside it.
struct Options {
  /// `WEFT_RUNTIME`; by default `sleep`.
  std::optional<Variant> variant{};
  /// `WEFT_THREADS`, 1 to 4096, one waiting caller included; by default the smaller of the affinity mask and the
  /// cgroup quota.
  std::optional<std::int64_t> threads{};
  /// `WEFT_SPIN_US`: how long a thread with nothing to do spins before it sleeps; by default 100 µs.
  std::optional<std::chrono::microseconds> spin{};
  /// `WEFT_LOG_LEVEL`; by default `warn`, at which a healthy run logs nothing.
  std::optional<LogLevel> log_level{};
  /// `WEFT_LOG_FILE`: the log is appended to this file; by default it goes to standard error.
  std::optional<std::string> log_file{};
  /// Receives the log instead, one call at a time, on any thread. It must not call into the TaskSystem.
  std::function<void(LogLevel, std::string_view)> log_callback{};
};

}  // namespace weft

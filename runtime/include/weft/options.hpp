#pragma once

#include <chrono>
#include <cstddef>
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
  /// `WEFT_LOG_LEVEL`; by default `warn`, at which a healthy run logs nothing, and `info` with a trace.
  std::optional<LogLevel> log_level{};
  /// `WEFT_LOG_FILE`: the log is appended to this file; by default it goes to standard error.
  std::optional<std::string> log_file{};
  /// Receives the log instead, one call at a time, on any thread. It must not call into the TaskSystem.
  std::function<void(LogLevel, std::string_view)> log_callback{};
  /// `WEFT_STALL_AFTER`, in seconds: a report is logged when work makes no progress for this long; by default 10 s.
  /// Zero turns that off.
  std::optional<std::chrono::duration<double>> stall_after{};
  /// Called on the watchdog's thread, after the first report and then at least once a second, with how long the stall
  /// has lasted. It may call `report` and `cancel`, or end the process. It must neither wait nor throw.
  std::function<void(std::chrono::duration<double>)> stall_callback{};
  /// `WEFT_REPORT_SIGNAL=1`: SIGUSR1 logs a report. By default no handler is installed.
  std::optional<bool> report_signal{};
  /// `WEFT_GRAPH_FILE`: each report also writes the pending launches here, as DOT.
  std::optional<std::string> graph_file{};
  /// `WEFT_CHECK_DEPS=1`: logs launches whose `reads` and `writes` conflict with nothing to order them. It keeps a
  /// record of finished launches.
  std::optional<bool> check_deps{};
  /// `WEFT_SHUFFLE`: ready work runs in a random order made from this seed, the same each time under `serial`.
  std::optional<std::uint64_t> shuffle{};
  /// `WEFT_TRACE`: a timeline is written here, as Chrome trace JSON. The TaskSystems of a process may share one file.
  std::optional<std::string> trace{};
  /// Borrows workers instead of starting them. It is called on any thread, and must have the job called once, later, on
  /// another thread. A job returns when it finds no work, and is harmless after the TaskSystem has gone. `serial`
  /// ignores it.
  std::function<void(std::function<void()>)> executor{};
  /// `WEFT_STACK_SIZE`, in bytes or with K, M or G: the stack of each thread that weft starts for tasks. By default the
  /// main thread's limit, at least 8 MiB, and 256 MiB if there is none.
  std::optional<std::size_t> stack_size{};
};

}  // namespace weft

#pragma once

#include "platform/spinning.hpp"
#include "platform/thread.hpp"

#include <weft/detail/launcher.hpp>
#include <weft/options.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace weft::detail {

inline constexpr std::size_t max_threads = 4096;

/// Options with the environment and the defaults filled in.
struct Settings {
  /// Throws `std::invalid_argument` that names the bad option or variable.
  explicit Settings(const Options& options);

  [[nodiscard]] Options as_options() const;

  Placement placement = launched_placement();
  Variant variant;
  std::size_t cpus;  ///< That the process may use, or its share of them among a machine's ranks.
  std::size_t threads;
  SpinPolicy spin;
  Nanoseconds stall_after;
  std::function<void(std::chrono::duration<double>)> stall_callback;
  bool report_signal;
  bool check_deps;
  std::optional<std::uint64_t> shuffle;
  std::string graph_file;
  std::string trace;
  LogLevel log_level;
  std::string log_file;
  std::function<void(LogLevel, std::string_view)> log_callback;
  std::function<void(std::function<void()>)> executor;
  ThreadTraits task_threads;
};

}  // namespace weft::detail

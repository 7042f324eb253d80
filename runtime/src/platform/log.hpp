#pragma once

#include <weft/options.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace weft::detail {

struct Settings;

/// A TaskSystem's log. Its spdlog logger is never registered, so the program's own spdlog set-up is untouched.
class Log {
 public:
  /// Throws `std::invalid_argument` when the log file cannot be opened.
  explicit Log(const Settings& settings);

  [[nodiscard]] bool shows(LogLevel level) const noexcept { return level >= level_; }
  void write(LogLevel level, std::string_view message) const noexcept;

 private:
  LogLevel level_;
  std::string prefix_;  ///< Names the rank, if there are several.
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace weft::detail

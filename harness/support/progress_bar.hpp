#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <ostream>
#include <string>

namespace weft::workloads {

/// Such as "[######------------------] 25%, 3 min left", when that share of the work took `seconds`.
[[nodiscard]] inline std::string progress_line(double share, double seconds) {
  constexpr std::size_t width = 24;
  const auto filled = static_cast<std::size_t>(share * width);
  std::string line = "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] " +
                     std::to_string(static_cast<int>(share * 100)) + "%";
  if (share <= 0) return line;

  struct Unit {
    const char* name;
    double seconds;
  };
  const double left = seconds * (1 - share) / share;
  for (const Unit unit : {Unit{"s", 1}, {"min", 60}, {"h", 3600}, {"days", 86400}, {"years", 31'557'600}}) {
    const double count = std::ceil(left / unit.seconds);
    if (count < 400) return line + ", " + std::to_string(static_cast<int>(count)) + " " + unit.name + " left";
  }
  return line + ", centuries left";
}

/// A line on a terminal that says how far a long command has come. Work that is soon over shows none.
class ProgressBar {
 public:
  /// With a null `terminal` it does nothing.
  explicit ProgressBar(std::ostream* terminal, std::chrono::milliseconds period = std::chrono::milliseconds(250))
      : terminal_(terminal), period_(period) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// Draws at most once a period. `share` is from 0 to 1.
  void show(double share) {
    if (terminal_ == nullptr) return;
    const Clock::time_point now = Clock::now();
    if (now - drawn_ < period_) return;
    drawn_ = now;
    is_shown_ = true;
    const double seconds = std::chrono::duration<double>(now - start_).count();
    *terminal_ << '\r' + progress_line(std::clamp(share, 0.0, 1.0), seconds) + "\033[K" << std::flush;
  }

  void erase() {
    if (is_shown_) *terminal_ << "\r\033[K" << std::flush;
    is_shown_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream* terminal_;
  std::chrono::milliseconds period_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
  bool is_shown_ = false;
};

}  // namespace weft::workloads

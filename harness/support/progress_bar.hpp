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

/// A line on a terminal that says how far a long command has come.
class ProgressBar {
 public:
  /// With a null `terminal` it does nothing.
  explicit ProgressBar(std::ostream* terminal, std::chrono::milliseconds period = std::chrono::milliseconds(250))
      : terminal_(terminal), period_(period) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// Draws at most once a period, so work that is soon over shows nothing. `share` is from 0 to 1.
  void show(double share) {
    if (terminal_ == nullptr) return;
    const Clock::time_point now = Clock::now();
    if (now - drawn_ < period_) return;
    drawn_ = now;
    const double seconds = std::chrono::duration<double>(now - start_).count();
    draw('\r' + progress_line(std::clamp(share, 0.0, 1.0), seconds) + "\033[K");
  }

  /// Says at once what is being done, after `done` steps of `total`.
  void show(std::size_t done, std::size_t total, const std::string& subject) {
    constexpr std::size_t most_letters = 64;  // A line that wrapped could not be erased.
    erase();
    draw('[' + std::to_string(done + 1) + '/' + std::to_string(total) + "] " + subject.substr(0, most_letters));
  }

  void erase() {
    if (is_shown_) *terminal_ << "\r\033[K" << std::flush;
    is_shown_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const std::string& line) {
    is_shown_ = terminal_ != nullptr;
    if (is_shown_) *terminal_ << line << std::flush;
  }

  std::ostream* terminal_;
  std::chrono::milliseconds period_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
  bool is_shown_ = false;
};

}  // namespace weft::workloads

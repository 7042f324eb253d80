#pragma once

#include "console.hpp"

#include <cstddef>
#include <string>

namespace weft::harness {

/// While it lives, a line on standard error says what is being done. Only a terminal shows it.
class Progress {
 public:
  Progress(const Console& console, std::size_t done, std::size_t total, const std::string& subject)
      : console_(console) {
    constexpr std::size_t most_letters = 64;  // A line that wrapped could not be erased.
    if (!console_.err_is_terminal) return;
    console_.err << '[' << done + 1 << '/' << total << "] " << subject.substr(0, most_letters) << std::flush;
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (console_.err_is_terminal) console_.err << "\r\033[K" << std::flush;
  }

 private:
  const Console& console_;
};

}  // namespace weft::harness

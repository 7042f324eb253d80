#pragma once

#include <sys/resource.h>

#include <csignal>
#include <stdexcept>

namespace weft::testing {

/// Stands in for a full disk: while it lives, a write that would take a file past `bytes` fails.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    if (getrlimit(RLIMIT_FSIZE, &usual_) != 0) throw std::runtime_error("cannot read the limit on file sizes");
    const rlimit lowered{.rlim_cur = bytes, .rlim_max = usual_.rlim_max};
    if (setrlimit(RLIMIT_FSIZE, &lowered) != 0) throw std::runtime_error("cannot limit file sizes");
    usual_handler_ = std::signal(SIGXFSZ, SIG_IGN);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, usual_handler_);
  }

 private:
  rlimit usual_{};
  void (*usual_handler_)(int) = nullptr;
};

}  // namespace weft::testing

#pragma once

#include "interface/benchmark.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace weft::workloads::overhead {

/// Which tasks ran in a timed run, and on how many threads. Each thread counts on a cache line of its own, so a task
/// pays two additions, whichever scheduler runs it.
class Tally {
 public:
  Tally() { clear(); }

  /// No task may be running.
  void clear();

  void count(std::size_t task) {
    if (mine.round != round_) [[unlikely]] {
      join();
    }
    ++mine.share->tasks;
    mine.share->checksum += weight(task);
  }

  /// What is wrong, unless each task of [0, tasks) was counted `times` times.
  [[nodiscard]] std::optional<std::string> check(std::size_t tasks, std::size_t times) const;
  /// Adds how many threads ran a task, and how much of the work fell to one of them.
  void describe(Sample& sample) const;

 private:
  struct alignas(128) Share {  // Processors fetch cache lines in pairs.
    std::uint64_t tasks = 0;
    std::uint64_t checksum = 0;
  };
  struct Membership {
    std::uint64_t round;
    Share* share;
  };

  /// Not linear, so that a lost task and a repeated one seldom cancel out.
  static std::uint64_t weight(std::uint64_t task) noexcept { return (task + 1) * (task + 1); }
  void join();

  // The default model would cost a call for each task.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Membership mine{};

  std::uint64_t round_ = 0;  ///< No other round of any Tally has this number.
  std::mutex mutex_;
  std::deque<Share> shares_;
};

}  // namespace weft::workloads::overhead

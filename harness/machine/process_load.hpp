#pragma once

#include <chrono>

namespace weft::harness {

/// The CPU time of all the process's threads so far. It lags by up to a scheduler tick for each running thread, so it
/// suits sums over many runs, not one short run.
[[nodiscard]] double process_cpu_ms();

/// Measures what other processes, and the host of a virtual machine, take of the CPUs that this process may use.
class OthersLoad {
 public:
  /// Since it was made, on average, in cores. Zero while that is within the error of the kernel's ticks.
  [[nodiscard]] double cores() const;

 private:
  [[nodiscard]] static double others_ms();

  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double others_ms_ = others_ms();
};

/// Waits until no other thread of the process is running. False if one still is after `patience`.
[[nodiscard]] bool wait_until_quiet(std::chrono::milliseconds patience);

}  // namespace weft::harness

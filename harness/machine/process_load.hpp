#pragma once

#include <chrono>

namespace weft::harness {

/// The CPU time of all the process's threads so far. It lags by up to a scheduler tick for each running thread, so it
/// suits sums over many runs, not one short run.
[[nodiscard]] double process_cpu_ms();

/// Waits until no other thread of the process is running. False if one still is after `patience`.
[[nodiscard]] bool wait_until_quiet(std::chrono::milliseconds patience);

}  // namespace weft::harness

#pragma once

#include <chrono>

namespace weft::workloads {

/// The wall-clock milliseconds that `work()` takes.
template <class Work>
[[nodiscard]] double wall_ms(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace weft::workloads

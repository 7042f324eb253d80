#pragma once

// What most benchmarks are put together from. gpu_timing.hpp and run_on_device.hpp have the same for a device.

#include "interface/benchmark.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <ranges>
#include <string>
#include <utility>

namespace weft::workloads {

/// `Typed<float>` or `Typed<double>`, as the case asks.
template <template <class> class Typed, class... Parameters>
[[nodiscard]] std::unique_ptr<Benchmark> make_float_or_double(const Case& wanted, Parameters&&... parameters) {
  if (wanted.type == "double") return std::make_unique<Typed<double>>(std::forward<Parameters>(parameters)...);
  return std::make_unique<Typed<float>>(std::forward<Parameters>(parameters)...);
}

template <class Floats>
void poison_with_nan(Floats&& output) {
  std::ranges::fill(output, std::numeric_limits<std::ranges::range_value_t<Floats>>::quiet_NaN());
}

/// Times `launch()` and the wait for what it returns. An untimed sync follows, so the launches may borrow freely.
template <class MakeLaunch>
[[nodiscard]] Sample time_launch(TaskSystem& tasks, const MakeLaunch& launch) {
  Sample sample;
  launch_and_sync(tasks, [&] { sample.ms = wall_ms([&] { tasks.wait(launch()); }); });
  return sample;
}

/// A reference that times all of `work()` by the wall clock.
template <class Work>
[[nodiscard]] Reference wall_reference(std::string name, Work work) {
  return {std::move(name), [work = std::move(work)] { return Sample{wall_ms(work)}; }};
}

}  // namespace weft::workloads

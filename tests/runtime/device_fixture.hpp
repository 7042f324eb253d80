#pragma once

#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

namespace weft::testing {

class StandInTest : public SystemTest {
 protected:
  using Stream = StandInGpu::Stream;

  /// A kernel that runs until `release` is set.
  Launch long_kernel(const LaunchOptions& options = {}) {
    return gpu.kernel([this] { await([&] { return release.load(); }); }, options);
  }
  /// Waits until `condition` holds, in a way that makes `serial` run what is ready.
  template <class Condition>
  void drive_until(Condition condition) {
    const Event reached = tasks().event();
    const std::jthread observer([&] {
      await(condition);
      reached.set();
    });
    tasks().wait(reached);
  }

  std::atomic<bool> release{false};
  StandInGpu gpu{tasks()};
};

}  // namespace weft::testing

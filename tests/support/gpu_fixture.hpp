#pragma once

#include "interface/context.hpp"
#include "support/gpu.hpp"

#include <optional>

namespace weft::testing {

/// Gives a workload's tests three threads and a GPU, or skips them.
class GpuFixture : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    context.gpu = &gpu.emplace(tasks);
  }

  TaskSystem tasks{{.threads = 3}};
  std::optional<cuda::Device> gpu;
  workloads::Context context{tasks};
};

}  // namespace weft::testing

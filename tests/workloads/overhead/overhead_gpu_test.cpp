#include "benchmarks/overhead/overhead.hpp"
#include "support/every_side_on_gpu.hpp"

namespace weft::workloads::overhead {
namespace {

TEST(GpuOverhead, EveryStepOfAChainRunsInItsTurn) {
  SKIP_WITHOUT_GPU();
  Registry registry;
  add_to(registry);
  add_cuda_to(registry);
  for (const char* name : {"gpu_chain", "gpu_round_trip", "gpu_replay"}) {
    SCOPED_TRACE(name);
    testing::expect_every_side_right_on_gpu(registry.test(name).cuda.make, {.size = 10});
  }
}

}  // namespace
}  // namespace weft::workloads::overhead

#include "saxpy/saxpy.hpp"
#include "workloads/scheduler/every_side_on_gpu.hpp"

namespace weft::workloads::saxpy {
namespace {

TEST(GpuSaxpy, IsRightOnTheDevice) {
  SKIP_WITHOUT_GPU();
  Case wanted{.size = 70'001};
  wanted.arguments.set("--passes", "2");
  testing::expect_every_side_right_on_gpu(make_device_benchmark, wanted);
}

TEST(GpuSaxpy, IsRightFromTheHostWhenTheRingWrapsRound) {
  SKIP_WITHOUT_GPU();
  testing::expect_every_side_right_on_gpu(make_host_benchmark, {.size = 10 * 65'536 + 3});
}

TEST(GpuSaxpy, TakesTheSmallestSizes) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  for (const auto make : {make_device_benchmark, make_host_benchmark}) {
    SCOPED_TRACE(make == make_host_benchmark ? "saxpy_host" : "saxpy");
    testing::expect_every_side_right(*make({.size = 1}, context), context);

    const auto empty = make({.size = 0}, context);
    empty->poison(context);
    static_cast<void>(empty->run(context));
    for (const Reference& limit : empty->limits()) static_cast<void>(limit.run());
    EXPECT_FALSE(empty->check(context));
  }
}

}  // namespace
}  // namespace weft::workloads::saxpy

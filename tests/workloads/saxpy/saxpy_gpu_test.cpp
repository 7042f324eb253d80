#include "kernels/saxpy/saxpy_case.hpp"
#include "support/every_side_on_gpu.hpp"

#include <weft/workloads/saxpy_cuda.hpp>

namespace weft::workloads::axpy {
namespace {

TEST(GpuSaxpy, IsRightOnTheDevice) {
  SKIP_WITHOUT_GPU();
  Case wanted{.size = 70'001};
  wanted.arguments.set("--passes", "2");
  wanted.arguments.set("--block-size", "48");
  testing::expect_every_side_right_on_gpu(testing::maker_of("saxpy", DeviceKind::cuda), wanted);
}

TEST(GpuSaxpy, IsRightFromTheHostWhenTheRingWrapsRound) {
  SKIP_WITHOUT_GPU();
  testing::expect_every_side_right_on_gpu(testing::maker_of("saxpy_host", DeviceKind::cuda), {.size = 10 * 65'536 + 3});
}

TEST(GpuSaxpy, TakesItsPlaceInAUsersGraph) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 3});
  cuda::Device gpu(tasks);
  for (const std::size_t size : {0, 5, 10 * 65'536 + 3}) {
    testing::SaxpyCase on_host(size, 1, 2, 3, true);
    testing::SaxpyCase on_device(size, 1, 2, 3, false);
    const auto copy = gpu.device_buffer<float>(on_device.memory.size());
    const Event start = tasks.event();
    Launch from_host;
    Launch last = gpu.upload<float>(on_device.memory, copy.span(), {.after = {start}});
    on_host.call([&](auto... operands) { from_host = saxpy_host(tasks, gpu, operands..., {.after = {start}}); },
                 on_host.memory);
    on_device.call([&](auto... operands) { last = saxpy(gpu, operands..., {.after = {last}}); }, copy.span());
    last = gpu.download<float>(copy.span(), on_device.memory, {.after = {last}});
    EXPECT_EQ(from_host.status(), Status::pending);
    start.set();
    tasks.wait(from_host);
    EXPECT_TRUE(on_host.is_right());
    tasks.wait(last);
    EXPECT_TRUE(on_device.is_right());
  }
}

TEST(GpuSaxpy, TakesTheSmallestSizes) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 2});
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  for (const char* test : {"saxpy", "saxpy_host"}) {
    SCOPED_TRACE(test);
    const auto make = testing::maker_of(test, DeviceKind::cuda);
    testing::expect_every_side_right(*make({.size = 1}, context), context);

    const auto empty = make({.size = 0}, context);
    empty->poison(context);
    static_cast<void>(empty->run(context));
    for (const Reference& limit : empty->limits()) static_cast<void>(limit.run());
    EXPECT_FALSE(empty->check(context));
  }
}

}  // namespace
}  // namespace weft::workloads::axpy

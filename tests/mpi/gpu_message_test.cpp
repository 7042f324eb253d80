#include "mpi/ring.hpp"
#include "support/gpu.hpp"

#include <weft/errors.hpp>
#include <weft/mpi_cuda.hpp>

#include <gmock/gmock.h>

#include <numeric>
#include <vector>

namespace weft::testing {
namespace {

TEST(GpuMessages, GoFromDeviceToDeviceInAFlow) {
  SKIP_WITHOUT_GPU();
  Ring ring;
  cuda::Device gpu(ring.tasks, mpi::local_rank() % cuda::device_count());
  std::vector<int> host(300'000), expected(host.size());
  std::iota(host.begin(), host.end(), ring.rank);
  std::iota(expected.begin(), expected.end(), ring.previous);
  const auto out = gpu.device_buffer<int>(host.size());
  const auto in = gpu.device_buffer<int>(host.size());
  ring.tasks.wait(ring.tasks.flow([&] {
    gpu.upload<int>(host, out.span());
    mpi::send(ring.world, gpu, out.span(), ring.next, 0);
    mpi::receive(ring.world, gpu, in.span(), ring.previous, 0);
    mpi::receive(ring.world, gpu, in.span(), MPI_PROC_NULL, 0);
    gpu.download<int>(in.span(), host);
  }));
  EXPECT_TRUE(host == expected);
}

TEST(GpuMessages, TimeOutAndRefuseAShortMessage) {
  SKIP_WITHOUT_GPU();
  Ring ring;
  cuda::Device gpu(ring.tasks, mpi::local_rank() % cuda::device_count());
  const auto in = gpu.device_buffer<int>(2);
  const LaunchOptions soon{.timeout = std::chrono::milliseconds(5)};
  EXPECT_THROW(ring.tasks.wait(mpi::receive(ring.world, gpu, in.span(), ring.previous, 1, soon)), TimedOut);

  const std::vector<int> out(1);
  const Launch got = mpi::receive(ring.world, gpu, in.span(), ring.previous, 0);
  ring.tasks.wait(ring.world.send(out, ring.next, 0));
  EXPECT_THAT([&] { ring.tasks.wait(got); }, ::testing::ThrowsMessage<mpi::Error>(::testing::HasSubstr("has only 4")));
}

}  // namespace
}  // namespace weft::testing

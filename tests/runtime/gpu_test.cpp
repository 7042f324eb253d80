// weft::cuda on a real GPU. Tests of GpuErrors provoke CUDA errors, which compute-sanitizer counts.

#include "runtime/gpu_fixture.hpp"

#include <cstdlib>
#include <iostream>
#include <random>

namespace weft::testing {
namespace {

class GpuLaunches : public GpuTest {};
WEFT_RUN_UNDER(GpuLaunches, all_variants, 1, 2, 8);

TEST_P(GpuLaunches, CarryWritesBetweenHostAndDevice) {
  std::uint64_t expected = 0;
  Launch last;
  for (std::uint64_t step = 0; step < 100; ++step) {
    expected = expected * 3 + step;
    const auto on_host = [this, step](std::size_t) { *value() = *value() * 3 + step; };
    last = step % 5 < 3 ? advance(0, step, {.after = {last}}) : tasks().launch(1, on_host, {.after = {last}});
  }
  tasks().wait(last);
  EXPECT_EQ(*value(), expected);
}

TEST_P(GpuLaunches, JoinMoreBranchesThanThereAreStreamsWithTheFirstSlowest) {
  std::vector<Launch> branches;
  branches.reserve(width);
  for (int i = 0; i < width; ++i) branches.push_back(advance(i, i + 1, {.after = {i == 0 ? linger(30) : Launch()}}));
  tasks().wait(gpu->launch([&](cudaStream_t s) { kernels::sum(s, value(), width, total()); }, {.after = branches}));
  EXPECT_EQ(*total(), width * (width + 1) / 2);
}

TEST_P(GpuLaunches, FollowACpuPredecessorThatLoadsAKernel) {
  const Launch load =
      tasks().launch(1,
                     [&](std::size_t) {
                       kernels::never_used(cudaStreamPerThread, value());
                       cuda::check(cudaStreamSynchronize(cudaStreamPerThread), "the predecessor's kernel");
                     },
                     {.after = {tasks().launch(1, nothing)}});
  tasks().wait(advance(0, 1, {.after = {linger(5), load}}));
  EXPECT_EQ(*value(), 77 * 3 + 1);
}

TEST_P(GpuLaunches, LeaveAnotherThreadsCaptureIntact) {
  cudaStream_t stream = nullptr;
  cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  std::atomic<int> stage{0};
  cudaError_t ended = cudaErrorUnknown;
  std::jthread capturer([&] {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    kernels::advance(stream, value(1), 1);
    stage = 1;
    await([&] { return stage == 2; });
    ended = cudaStreamEndCapture(stream, &graph);
    if (graph != nullptr) cudaGraphDestroy(graph);
  });
  await([&] { return stage == 1; });
  EXPECT_NO_THROW({
    const auto buffer = gpu->device_buffer<int>(12345);
    const Launch root = linger(2);
    tasks().wait(advance(0, 5, {.after = {linger(1, {.after = {root}}), linger(1, {.after = {root}})}}));
  });
  stage = 2;
  capturer.join();
  cudaStreamDestroy(stream);
  EXPECT_EQ(ended, cudaSuccess);
  EXPECT_EQ(*value(), 5);
}

TEST_P(GpuLaunches, CopyPageableMemoryBothWays) {
  for (const std::size_t count : {0UL, 1UL, 1UL << 20, 7'654'321UL}) {
    std::vector<std::uint32_t> sent(count);
    std::vector<std::uint32_t> received(count, 0xdeadbeef);
    const auto on_device = gpu->device_buffer<std::uint32_t>(count);
    const Launch fill = tasks().launch(1, [&](std::size_t) { std::ranges::generate(sent, std::minstd_rand(3)); });
    const Launch up = gpu->upload(sent, on_device.span(), {.after = {fill}});
    tasks().wait(gpu->download(on_device.span(), std::span(received), {.after = {up}}));
    EXPECT_TRUE(received == sent) << count;
  }
  EXPECT_THROW(gpu->upload(std::vector<std::uint64_t>(2), std::span(value(), 3)), std::invalid_argument);
}

TEST_P(GpuLaunches, PoolBuffersThatOutliveTheirOwners) {
  const void* first = gpu->device_buffer<float>(1000).data();
  cuda::DeviceBuffer<float> again = gpu->device_buffer<float>(1000);
  EXPECT_EQ(again.data(), first);
  const Launch owner = gpu->launch([kept = gpu->device_buffer<std::uint64_t>(1)](cudaStream_t s) {
    cudaMemsetAsync(kept.data(), 0, sizeof(std::uint64_t), s);
  });
  gpu.reset();
  destroy();
  EXPECT_EQ(owner.status(), Status::done);
  EXPECT_EQ(cudaMemset(again.data(), 0, again.span().size_bytes()), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
}

TEST_P(GpuLaunches, ReplayAMixedGraph) {
  std::uint64_t seen = 0;
  const Graph graph = tasks().record([&] {
    const Launch root = advance(0, 1);
    const Launch slow = advance(1, 2, {.after = {linger(1, {.after = {root}})}});
    const Launch empty = gpu->launch([](cudaStream_t) {}, {.after = {advance(2, 3, {.after = {root}})}});
    const Launch join =
        gpu->launch([&](cudaStream_t s) { kernels::sum(s, value(), 3, total()); }, {.after = {slow, empty}});
    advance(3, 4, {.after = {root}});
    advance(0, 0, {.after = {tasks().launch(1, [&](std::size_t) { seen += *total(); }, {.after = {join}})}});
  });
  EXPECT_EQ(*value(), 0);
  tasks().replay(graph);
  tasks().wait(tasks().replay(graph));
  EXPECT_THAT(std::vector(value(), value() + 4), ElementsAre(30, 8, 12, 16));
  EXPECT_EQ(seen, 6 + 30);
}

/// These need the device to run a kernel while the host goes on.
class GpuOverlap : public GpuTest {};
WEFT_RUN_UNDER(GpuOverlap, all_variants, 1, 8);

TEST_P(GpuOverlap, CpuTasksFinishWhileALongChainIsOnTheDevice) {
  const Launch first = long_kernel();
  Launch last = first;
  std::uint64_t expected = 0;
  for (std::uint64_t step = 0; step < 3000; ++step) {
    last = advance(0, step, {.after = {last}});
    expected = expected * 3 + step;
    if (step == 100) await_enqueue(last);
  }
  std::atomic<int> calls{0};
  const Event all_ran = tasks().event();
  for (int i = 0; i < 1000; ++i) {
    tasks().launch(1, [&](std::size_t) {
      if (++calls == 1000) all_ran.set();
    });
  }
  tasks().wait(all_ran);
  EXPECT_EQ(first.status(), Status::pending);
  release();
  tasks().sync();
  EXPECT_EQ(*value(), expected);
}

TEST_P(GpuOverlap, ALongKernelDoesNotDelayAnotherStream) {
  const char* connections = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  if (connections != nullptr && std::string_view(connections) == "1") GTEST_SKIP() << "all streams share one queue";
  const Launch slow = long_kernel();
  await_enqueue(slow);
  tasks().wait(advance(0, 9));
  EXPECT_EQ(slow.status(), Status::pending);
  EXPECT_EQ(*value(), 9);
  release();
}

class GpuErrors : public GpuTest {};
WEFT_RUN_UNDER(GpuErrors, all_variants, 2);

TEST_P(GpuErrors, ALaunchErrorFailsThatLaunchAlone) {
  tasks().run(4, [](std::size_t) { kernels::too_wide(cudaStreamPerThread); });  // Leaves stale errors.
  tasks().wait(advance(0, 1));
  const Launch bad = gpu->launch(kernels::too_wide, {.name = "too wide"});
  EXPECT_THAT(thrown<cuda::Error>([&] { tasks().wait(advance(0, 1, {.after = {bad}})); }),
              AllOf(HasSubstr("GPU launch 'too wide'"), HasSubstr("cudaErrorInvalid")));
  EXPECT_THAT(
      thrown<cuda::Error>([&] { return tasks().record([&] { gpu->launch(kernels::too_wide, {.name = "x"}); }); }),
      HasSubstr("recording GPU launch 'x'"));
  tasks().wait(advance(0, 1));
  EXPECT_EQ(*value(), 4);
}

TEST_P(GpuErrors, TooMuchMemoryAndAMissingDeviceAreNamed) {
  EXPECT_THAT(thrown<cuda::Error>([&] { return gpu->device_buffer<char>(std::size_t{1} << 50); }),
              HasSubstr("bytes of device memory"));
  EXPECT_THROW(static_cast<void>(gpu->pinned_buffer<double>(SIZE_MAX / 4)), cuda::Error);
  EXPECT_THAT(thrown<cuda::Error>([&] { return cuda::Device(tasks(), 99); }), HasSubstr("cannot use GPU 99"));
}

class GpuErrorsInChains : public GpuTest {};
WEFT_RUN_UNDER(GpuErrorsInChains, all_variants, 1, 2, 8);

TEST_P(GpuErrorsInChains, ALongChainRunsInOrderUpToTheKernelThatIsRefused) {
  constexpr std::uint64_t refused = 700;
  std::uint64_t expected = 0;
  const Event start = tasks().event();
  Launch last = start;
  for (std::uint64_t step = 0; step < 1000; ++step) {
    if (step < refused) expected = expected * 3 + step;
    const auto enqueue = [this, step](cudaStream_t stream) {
      step == refused ? kernels::too_wide(stream) : kernels::advance(stream, value(), step);
    };
    last = gpu->launch(enqueue, {.name = "link", .after = {last}});
  }
  start.set();
  EXPECT_THAT(thrown<cuda::Error>([&] { tasks().wait(last); }), HasSubstr("GPU launch 'link'"));
  EXPECT_EQ(last.status(), Status::skipped);
  EXPECT_EQ(*value(), expected);
}

/// Each runs in a process of its own, which a fault or an exit cannot spoil for the others.
class GpuProcess : public ::testing::TestWithParam<Configuration> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  }
};
WEFT_RUN_UNDER(GpuProcess, (std::array{Variant::serial, Variant::sleep}), 2);

TEST_P(GpuProcess, AFaultReachesACpuDependent) {
  const auto program = [] {
    TaskSystem tasks({.variant = std::get<0>(GetParam()), .threads = 2});
    cuda::Device gpu(tasks);
    kernels::load();
    const Launch wild = gpu.launch(
        [](cudaStream_t s) {
          kernels::linger(s, 20);
          kernels::advance(s, nullptr, 1);
        },
        {.name = "wild write"});
    std::cerr << thrown<cuda::Error>([&] { tasks.wait(tasks.launch(1, explode, {.after = {wild}})); }) << " | "
              << thrown<cuda::Error>([&] { tasks.wait(gpu.launch([](cudaStream_t) {}, {.name = "later"})); });
    tasks.run(1, [](std::size_t) { std::cerr << " | CPU work goes on"; });
  };
  EXPECT_EXIT((program(), std::exit(0)), ::testing::ExitedWithCode(0),
              "'wild write'.*cudaErrorIllegalAddress.* \\| .*'later'.* \\| CPU work goes on");
}

TEST_P(GpuProcess, ExitsWithAStaticTaskSystem) {
  const auto program = [] {
    static TaskSystem tasks({.variant = std::get<0>(GetParam()), .threads = 2});
    static cuda::Device gpu(tasks);
    static const auto buffer = gpu.device_buffer<std::uint64_t>(1);
    tasks.wait(gpu.launch([](cudaStream_t s) { kernels::advance(s, buffer.data(), 1); }));
    std::cerr << "used the GPU";
  };
  EXPECT_EXIT((program(), std::exit(0)), ::testing::ExitedWithCode(0), "^used the GPU$");
}

TEST(NoGpu, IsAnOrdinaryState) {
  if (cuda::device_count() != 0) GTEST_SKIP() << "there is a GPU";
  TaskSystem tasks;
  EXPECT_THAT(thrown<cuda::Error>([&] { return cuda::Device(tasks); }), HasSubstr("cannot use GPU 0"));
}

}  // namespace
}  // namespace weft::testing

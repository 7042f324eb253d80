// Other people's streams, contexts and kinds of launch, and loops, on a real GPU.

#include "runtime/gpu_fixture.hpp"

#include <dlfcn.h>

#include <set>

namespace weft::testing {
namespace {

class GpuGuest : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    cuda::check(cudaStreamCreateWithFlags(&theirs, cudaStreamNonBlocking), "making a stream");
    cuda::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  }
  ~GpuGuest() override {
    if (theirs != nullptr) cudaStreamDestroy(theirs);
    if (event != nullptr) cudaEventDestroy(event);
  }

  cudaStream_t theirs = nullptr;
  cudaEvent_t event = nullptr;
};
WEFT_RUN_UNDER(GpuGuest, all_variants, 1, 4);

TEST_P(GpuGuest, WorkPassesToTheirStreamAndBack) {
  kernels::linger(theirs, 10);
  kernels::advance(theirs, value(), 1);
  const Launch first = advance(0, 2, {.after = {gpu->follow(theirs)}});
  gpu->hand_over(advance(0, 3, {.after = {linger(10, {.after = {first}})}}), theirs);
  kernels::advance(theirs, value(), 4);
  kernels::linger(theirs, 10);
  kernels::advance(theirs, value(), 5);
  cuda::check(cudaEventRecord(event, theirs), "recording");
  const Event gate = tasks().event();
  const Launch followed = gpu->follow(event, {.after = {gate}});
  cuda::check(cudaEventDestroy(std::exchange(event, nullptr)), "destroying");
  gate.set();
  tasks().wait(advance(0, 6, {.after = {followed}}));
  EXPECT_EQ(*value(), ((((1 * 3 + 2) * 3 + 3) * 3 + 4) * 3 + 5) * 3 + 6);
}

TEST_P(GpuGuest, PrioritiesReachTheStreams) {
  std::array<int, 3> numbers{};
  for (const Priority priority : {Priority::high, Priority::normal, Priority::low}) {
    int* number = &numbers[static_cast<std::size_t>(priority)];
    gpu->launch([number](cudaStream_t s) { cudaStreamGetPriority(s, number); }, {.priority = priority});
  }
  tasks().sync();
  EXPECT_LT(numbers[0], numbers[1]);
  EXPECT_LT(numbers[1], numbers[2]);
}

TEST_P(GpuGuest, GraphsThatLiveTogetherShareNoValue) {
  int made = 0;
  cuda::PerStream<int> numbers(*gpu, [&](cudaStream_t) { return ++made; });
  std::set<int> used;
  const auto use = [&](cudaStream_t s) {
    used.insert(numbers.local(s));
    kernels::advance(s, value(), 1);
  };
  const Graph kept = tasks().record([&] { gpu->launch(use); });
  for (int i = 0; i < 3; ++i) std::ignore = tasks().record([&] { gpu->launch(use); });
  tasks().wait(gpu->launch(use));
  EXPECT_THAT(used, ElementsAre(1, 2, 3));
}

TEST_P(GpuGuest, ProgrammaticLaunchesCanBeRecordedAndLooped) {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  if (major < 9 || CUDART_VERSION < 12030) GTEST_SKIP() << "they need compute capability 9.0 and CUDA 12.3";
  const auto early = [&](cudaStream_t s) {
    kernels::advance_early(s, value(), 1, event);
    cudaStreamWaitEvent(s, event);
  };
  const Graph step = tasks().record([&] { advance(0, 2, {.after = {gpu->launch(early)}}); });
  tasks().wait(tasks().replay(step));
  constexpr std::uint64_t once = (1 * 3 + 1) * 3 + 2;
  EXPECT_EQ(*value(), once);

  const auto flag = gpu->pinned_buffer<int>(1);
  *flag.data() = 1;
  *value() = 0;
  tasks().wait(gpu->replay_while(step, flag.data(), 5));
  EXPECT_EQ(*value(), (((once * 27 + once) * 27 + once) * 27 + once) * 27 + once);
}

TEST_P(GpuGuest, LoopsGiveTheSameOnTheDeviceAndByTheHost) {
  const auto flag = gpu->pinned_buffer<int>(1);
  for (const bool by_host : {false, true}) {
    const Graph step = tasks().record([&] {
      gpu->launch([&](cudaStream_t s) { kernels::is_below(s, value(), 100, flag.data()); }, {.after = {advance(0, 1)}});
      advance(1, 2);
      // A conditional node takes no body that calls the host.
      if (by_host) gpu->launch([](cudaStream_t s) { cudaLaunchHostFunc(s, [](void*) {}, nullptr); });
    });
    const auto after_rounds = [&](int keep_going, std::size_t most_rounds) {
      *flag.data() = keep_going;
      *value() = *value(1) = 0;
      tasks().wait(gpu->replay_while(step, flag.data(), most_rounds));
      EXPECT_EQ(*value(1), 2 * *value());
      return *value();
    };
    EXPECT_THAT((std::vector{after_rounds(1, 99), after_rounds(1, 3), after_rounds(-1, 3), after_rounds(1, 0),
                             after_rounds(0, 99)}),
                ElementsAre(121, 13, 13, 0, 0));
  }
}

// Bodies of these sizes stand from five times to once in a turn of the loop.
TEST_P(GpuGuest, LoopsGiveNoRoundTooManyWhereverInATurnTheyEnd) {
  const auto flag = gpu->pinned_buffer<int>(1);
  const auto after_rounds = [](std::size_t rounds) {
    std::uint64_t expected = 0;
    while (rounds-- != 0) expected = expected * 3 + 1;
    return expected;
  };
  constexpr std::size_t most_rounds = 13;
  for (const int branches : {0, 1, 2, 5, 6}) {
    for (const bool has_several_ends : {false, true}) {
      for (const std::size_t flagged_rounds : {1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 20}) {
        const auto decide = [&](cudaStream_t s) {
          kernels::is_below(s, value(), after_rounds(flagged_rounds), flag.data());
        };
        const Graph step = tasks().record([&] {
          const Launch first = advance(0, 1);
          std::vector<Launch> after{first};
          for (int branch = 1; branch <= branches; ++branch) {
            const Launch other = has_several_ends ? advance(branch, 1) : advance(branch, 1, {.after = {first}});
            if (!has_several_ends) after.push_back(other);
          }
          gpu->launch(decide, {.after = after});
        });
        for (int again = 0; again < 2; ++again) {
          *flag.data() = 1;
          std::fill_n(value(), branches + 1, 0);
          tasks().wait(gpu->replay_while(step, flag.data(), most_rounds));
          ASSERT_THAT(std::vector(value(), value(branches + 1)),
                      ::testing::Each(after_rounds(std::min(flagged_rounds, most_rounds))))
              << branches << " branches, " << flagged_rounds << " rounds";
        }
      }
    }
  }
}

TEST_P(GpuGuest, AThreadWithNoContextIsLeftWithNone) {
  const auto current = reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
  void* context = this;
  std::jthread([&] {
    cuda::Device again(tasks());
    std::ignore = again.device_buffer<std::byte>(3'000'001);
    std::ignore = tasks().record([&] { advance(0, 1); });
    current(&context);
  }).join();
  EXPECT_EQ(context, nullptr);
}

}  // namespace
}  // namespace weft::testing

#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <memory>
#include <random>

namespace weft::testing {
namespace {

class Replays : public SystemTest {};
WEFT_RUN_UNDER(Replays, all_variants, 1, 2, 8);

TEST_P(Replays, ComputeWhatASerialLoopDoesOnRandomMixedGraphs) {
  StandInGpu gpu(tasks());
  std::mt19937 random(11);
  for (int trial = 0; trial < 20; ++trial) {
    const std::size_t count = 1 + random() % 30;
    std::vector<std::vector<std::size_t>> inputs(count);
    const auto compute = [&](std::vector<std::uint64_t>& values, std::size_t node) {
      values[node] = values[node] * 7 + node;
      for (const std::size_t input : inputs[node]) values[node] += values[input] * 3;
    };
    std::vector<std::uint64_t> actual(count);
    const Graph graph = tasks().record([&] {
      std::vector<Launch> launches;
      for (std::size_t node = 0; node < count; ++node) {
        LaunchOptions options;
        for (std::size_t edges = node == 0 ? 0 : random() % 4; edges != 0; --edges) {
          options.after.push_back(launches[inputs[node].emplace_back(random() % node)]);
        }
        const auto body = [&, node](auto...) { compute(actual, node); };
        launches.push_back(random() % 4 != 0 ? gpu.kernel(body, options) : tasks().launch(1, body, options));
      }
    });
    std::vector<std::uint64_t> expected(count);
    EXPECT_EQ(actual, expected) << "recording ran something";
    Launch last;
    for (int run = 0; run < 5; ++run) {
      last = tasks().replay(graph);
      for (std::size_t node = 0; node < count; ++node) compute(expected, node);
    }
    tasks().wait(last);
    EXPECT_EQ(actual, expected) << trial;
  }
}

TEST_P(Replays, CaptureConnectedGpuLaunchesOnceAndTogether) {
  StandInGpu gpu(tasks());
  int callbacks = 0;
  int kernels = 0;
  const auto step = [&](StandInGpu::Stream stream) {
    ++callbacks;
    StandInGpu::enqueue(stream, [&] { ++kernels; });
  };
  const Graph graph = tasks().record([&] {
    const Launch join = gpu.launch(step, {.after = {gpu.launch(step), gpu.launch(step)}});
    const Launch on_host = tasks().launch(1, nothing, {.after = {join}});
    gpu.launch(step, {.after = {gpu.launch(step, {.after = {join, on_host}}), on_host}});
  });
  for (int run = 0; run < 3; ++run) tasks().replay(graph);
  tasks().sync();
  EXPECT_EQ(gpu.counts().captures, 2);
  EXPECT_EQ(callbacks, 5);
  EXPECT_EQ(kernels, 15);
}

TEST_P(Replays, FailOneAtATime) {
  int run = 0;
  int finished = 0;
  const Graph graph = tasks().record([&] {
    const Launch first = tasks().launch(1, [&](std::size_t) {
      if (++run == 2) throw Boom();
    });
    tasks().launch(1, [&](std::size_t) { ++finished; }, {.after = {first}});
  });
  const std::vector<Launch> runs{tasks().replay(graph), tasks().replay(graph), tasks().replay(graph)};
  tasks().wait(runs[2]);
  EXPECT_THROW(tasks().wait(runs[1]), Boom);
  EXPECT_EQ(runs[0].status(), Status::done);
  EXPECT_EQ(finished, 2);
}

TEST_P(Replays, WaitForTheirDependenciesAndOutliveTheirGraph) {
  const auto token = std::make_shared<std::atomic<int>>(0);
  const Event gate = tasks().event();
  const Launch run =
      tasks().replay(tasks().record([&] { tasks().launch(8, [token](std::size_t) { ++*token; }); }), {.after = {gate}});
  EXPECT_EQ(*token, 0);
  gate.set();
  tasks().wait(run);
  EXPECT_EQ(*token, 8);
  EXPECT_EQ(token.use_count(), 1);
  tasks().wait(tasks().replay(tasks().record([] {})));
}

TEST_P(Replays, RefuseWhatCannotBeRecorded) {
  const Launch outside = tasks().launch(1, nothing);
  const auto refusal = [&](const std::function<void()>& build) {
    return thrown<std::logic_error>([&] { static_cast<void>(tasks().record(build)); });
  };
  EXPECT_THAT(refusal([&] { tasks().run(1, explode); }), HasSubstr("run cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().wait(outside); }), HasSubstr("wait cannot be recorded"));
  EXPECT_THAT(refusal([&] { static_cast<void>(tasks().event()); }), HasSubstr("event cannot be recorded"));
  EXPECT_THAT(refusal([&] { tasks().launch(1, explode, {.after = {outside}}); }), HasSubstr("outside its recording"));
  Launch inside;
  const Graph graph = tasks().record([&] { inside = tasks().launch(1, nothing); });
  EXPECT_THROW(tasks().wait(inside), std::invalid_argument);
  EXPECT_THROW(tasks().replay(Graph()), std::invalid_argument);
  EXPECT_THROW(TaskSystem({.variant = Variant::serial}).replay(graph), std::invalid_argument);
}

}  // namespace
}  // namespace weft::testing

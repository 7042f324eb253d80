#include "benchmarks/gpu_graphs/gpu_graphs.hpp"
#include "benchmarks/gpu_graphs/graph_kernels.hpp"
#include "support/device_fixture.hpp"

namespace weft::workloads::gpu_graphs {
namespace {

Parts loop_on_gpu(DeviceFixture& fixture) {
  require_size(fixture.wanted, 10'000'000);
  const bool is_on_device = fixture.wanted.algorithm != "host";
  const LoopState start{1, static_cast<std::uint32_t>(fixture.wanted.size),
                        static_cast<std::uint32_t>(fixture.wanted.seed)};
  LoopState* const state = fixture.device_array<LoopState>(1).data();
  int* const flag = fixture.pinned_array<int>(1).data();
  const auto* const stream = fixture.make<ReferenceStream>();
  const auto copy_flag = [=](cudaStream_t s) {
    enqueue_copy(std::as_bytes(std::span(&state->keep_going, 1)), flag, s);
  };
  const auto reset = [=] {
    enqueue_copy(std::as_bytes(std::span(&start, 1)), state, stream->get());
    stream->synchronize();
    *flag = 1;
  };
  const auto measure = [=](const std::function<void()>& loop) {
    reset();
    const double ms = wall_ms(loop);
    return Sample{ms, {{"µs a round", 1e3 * ms / start.rounds_left}}};
  };

  // Every side's graph is made and launched once beforehand, since the first launch uploads it.
  const auto run = [=](Context& context) {
    TaskSystem& tasks = context.tasks;
    cuda::Device& gpu = *context.gpu;
    const Graph step = tasks.record([&] {
      const Launch advanced = gpu.launch(std::bind_front(enqueue_advance, state), {.name = "advance"});
      const Launch counted = gpu.launch(std::bind_front(enqueue_count, state), {.name = "count", .after = {advanced}});
      if (!is_on_device) gpu.launch(copy_flag, {.name = "flag", .after = {counted}});
    });
    const auto loop = [&] {
      tasks.wait(is_on_device ? gpu.replay_while(step, &state->keep_going, 2 * std::size_t{start.rounds_left})
                              : tasks.replay_while(step, [&] { return *flag != 0; }));
    };
    measure(loop);
    return measure(loop);
  };
  const auto check = [=](Context& context) -> Fault {
    LoopState expected = start;
    for (; expected.rounds_left != 0; --expected.rounds_left) expected.advance();
    const LoopState got = fetched(context, std::span(state, 1)).front();
    if (got.rounds_left == 0 && got.value == expected.value) return std::nullopt;
    return std::to_string(start.rounds_left - got.rounds_left) + " rounds gave " + std::to_string(got.value) +
           ", not " + std::to_string(expected.value);
  };

  const auto* const round = fixture.make<ReferenceGraph>(*stream, [&] {
    enqueue_advance(state, stream->get());
    enqueue_count(state, stream->get());
    copy_flag(stream->get());
  });
  const auto relaunch = [=] {
    while (*flag != 0) round->run(*stream);
  };
  const auto by_hand = [=, whole = fixture.make<std::optional<ReferenceGraph>>()] {
    const ReferenceGraph& graph = *whole ? **whole : whole->emplace(make_loop_by_hand(state, stream->get()));
    return measure([&] { graph.run(*stream); });
  };
  return {.poison = [=](Context&) { reset(); },
          .run = run,
          .check = check,
          .references = {{"a CUDA graph relaunched after a host check", [=] { return measure(relaunch); }}},
          .limits = {{"conditional CUDA graph by hand", by_hand}}};
}

}  // namespace

MakeBenchmark loop_maker() { return maker(loop_on_gpu); }

}  // namespace weft::workloads::gpu_graphs

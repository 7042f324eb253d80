#include "benchmarks/gpu_graphs/gpu_graphs.hpp"
#include "benchmarks/gpu_graphs/graph_kernels.hpp"
#include "support/gpu_timing.hpp"
#include "support/timing.hpp"

namespace weft::workloads::gpu_graphs {
namespace {

class Loop final : public Benchmark {
 public:
  Loop(const Case& wanted, Context& context)
      : is_on_device_(wanted.algorithm != "host"),
        start_{1, static_cast<std::uint32_t>(wanted.size), static_cast<std::uint32_t>(wanted.seed)},
        state_(context.gpu->device_buffer<LoopState>(1)),
        flag_(context.gpu->pinned_buffer<int>(1)) {}

  void poison(Context& /*context*/) override { reset(); }

  // Every side's graph is made and launched once beforehand, since the first launch uploads it.
  Sample run(Context& context) override {
    TaskSystem& tasks = context.tasks;
    cuda::Device& gpu = *context.gpu;
    const Graph step = tasks.record([&] {
      const Launch advanced =
          gpu.launch([&](cudaStream_t s) { enqueue_advance(state_.data(), s); }, {.name = "advance"});
      const Launch counted =
          gpu.launch([&](cudaStream_t s) { enqueue_count(state_.data(), s); }, {.name = "count", .after = {advanced}});
      if (!is_on_device_) gpu.launch([&](cudaStream_t s) { copy_flag(s); }, {.name = "flag", .after = {counted}});
    });
    const auto loop = [&] {
      tasks.wait(is_on_device_ ? gpu.replay_while(step, &state_.data()->keep_going, 2 * std::size_t{start_.rounds_left})
                               : tasks.replay_while(step, [&] { return *flag_.data() != 0; }));
    };
    measure(loop);
    return measure(loop);
  }

  std::optional<std::string> check(Context& context) override {
    LoopState expected = start_;
    for (; expected.rounds_left != 0; --expected.rounds_left) expected.advance();
    LoopState got{};
    context.tasks.wait(context.gpu->download<LoopState>(state_.span(), {&got, 1}));
    if (got.rounds_left == 0 && got.value == expected.value) return std::nullopt;
    return std::to_string(start_.rounds_left - got.rounds_left) + " rounds gave " + std::to_string(got.value) +
           ", not " + std::to_string(expected.value);
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    const auto relaunch = [this] {
      while (*flag_.data() != 0) round_.run(stream_);
    };
    return {{"a CUDA graph relaunched after a host check", [=, this] { return measure(relaunch); }}};
  }

  std::vector<Reference> limits() override {
    return {{"conditional CUDA graph by hand", [this] {
               if (!whole_) whole_.emplace(make_loop_by_hand(state_.data(), stream_.get()));
               return measure([&graph = *whole_, this] { graph.run(stream_); });
             }}};
  }

 private:
  void copy_flag(cudaStream_t stream) const {
    cudaMemcpyAsync(flag_.data(), &state_.data()->keep_going, sizeof(int), cudaMemcpyDefault, stream);
  }

  void reset() {
    cuda::check(cudaMemcpyAsync(state_.data(), &start_, sizeof start_, cudaMemcpyDefault, stream_.get()),
                "resetting the loop");
    stream_.synchronize();
    *flag_.data() = 1;
  }

  Sample measure(const std::function<void()>& loop) {
    reset();
    const double ms = wall_ms(loop);
    return {ms, {{"µs a round", 1e3 * ms / start_.rounds_left}}};
  }

  bool is_on_device_;
  LoopState start_;
  cuda::DeviceBuffer<LoopState> state_;
  cuda::PinnedBuffer<int> flag_;
  ReferenceStream stream_;
  ReferenceGraph round_{stream_, [this] {
                          enqueue_advance(state_.data(), stream_.get());
                          enqueue_count(state_.data(), stream_.get());
                          copy_flag(stream_.get());
                        }};
  std::optional<ReferenceGraph> whole_;
};

}  // namespace

std::unique_ptr<Benchmark> make_loop(const Case& wanted, Context& context) {
  require_size(wanted, 10'000'000);
  return std::make_unique<Loop>(wanted, context);
}

}  // namespace weft::workloads::gpu_graphs

#include "benchmarks/overhead/overhead.hpp"
#include "benchmarks/overhead/step_kernels.hpp"
#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <weft/cuda.hpp>

namespace weft::workloads::overhead {
namespace {

/// A kernel or a CPU task of a chain. With no `turn` it is empty, as in a timed run.
struct Step {
  std::uint32_t* turn;  ///< In pinned memory, which both sides reach.
  std::uint32_t number;

  void operator()(cudaStream_t stream) const {
    if (turn == nullptr) return enqueue_empty_kernel(stream);
    enqueue_take_turn(turn, number, stream);
  }

  void on_host() const {
    if (turn != nullptr && *turn == number) ++*turn;
  }
};

enum class Form : std::uint8_t {
  chain,
  round_trip,  ///< A CPU task follows each kernel.
  replay,
};

class GpuChain final : public Benchmark {
 public:
  GpuChain(const Case& wanted, Context& context, Form form)
      : has_host_steps_(form == Form::round_trip),
        replays_(form == Form::replay),
        kernels_(wanted.size),
        turn_(context.gpu->pinned_buffer<std::uint32_t>(1)),
        steps_(kernels_ * (has_host_steps_ ? 2 : 1)) {
    aim_steps_at(nullptr);
  }

  void poison(Context& /*context*/) override { last_side_ = Side::none; }

  Sample run(Context& context) override {
    aim_steps_at(nullptr);
    const std::function<void()> chain = on_weft(context);
    if (replays_) chain();  // A CUDA graph's first launch uploads it.
    return measure(Side::weft, chain);
  }

  /// Empty steps leave nothing to look at, so the side that ran last runs again, with steps that take turns.
  std::optional<std::string> check(Context& context) override {
    if (last_side_ == Side::none) return "the chain has not run";
    std::uint32_t& turn = *turn_.data();
    turn = 0;
    aim_steps_at(&turn);
    if (last_side_ == Side::weft) {
      on_weft(context)();
    } else {
      run_by_hand();
    }
    if (turn == steps_.size()) return std::nullopt;
    return "step " + std::to_string(turn) + " of " + std::to_string(steps_.size()) + " did not run in its turn";
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{has_host_steps_ ? "cudaLaunchHostFunc on one stream" : "kernels by hand on one stream",
             [this] { return measure(Side::by_hand, [this] { run_by_hand(); }); }}};
  }

  std::vector<Reference> limits() override {
    if (!replays_) return {};
    return {{"CUDA graph by hand", [this] { return Sample{graph_by_hand_ms()}; }}};
  }

 private:
  enum class Side : std::uint8_t { none, weft, by_hand };

  [[nodiscard]] bool is_on_host(const Step& step) const { return has_host_steps_ && step.number % 2 == 1; }

  void aim_steps_at(std::uint32_t* turn) {
    for (std::uint32_t number = 0; number < steps_.size(); ++number) steps_[number] = {turn, number};
  }

  Sample measure(Side side, const std::function<void()>& chain) {
    aim_steps_at(nullptr);
    Sample sample{wall_ms(chain)};
    last_side_ = side;
    if (kernels_ == 0) return sample;
    sample.details = {{has_host_steps_ ? "µs a pair" : "µs a launch", 1e3 * sample.ms / static_cast<double>(kernels_)}};
    return sample;
  }

  void launch_steps(Context& context) const {
    Launch last;
    for (const Step& step : steps_) {
      if (is_on_host(step)) {
        last = context.tasks.launch(1, [step](std::size_t) { step.on_host(); }, {.name = "task", .after = {last}});
      } else {
        last = context.gpu->launch(step, {.name = "kernel", .after = {last}});
      }
    }
  }

  /// What is timed. Recording is done before.
  [[nodiscard]] std::function<void()> on_weft(Context& context) const {
    const auto launch = [this, &context] { launch_steps(context); };
    TaskSystem& tasks = context.tasks;
    if (!replays_) return [&tasks, launch] { launch_and_sync(tasks, launch); };
    return [&tasks, graph = tasks.record(launch)] { tasks.wait(tasks.replay(graph, {.name = "replay"})); };
  }

  double graph_by_hand_ms() {
    if (!graph_by_hand_) {
      graph_by_hand_.emplace(stream_, [&] {
        for (std::size_t kernel = 0; kernel < kernels_; ++kernel) enqueue_empty_kernel(stream_.get());
      });
    }
    return wall_ms([&] { graph_by_hand_->run(stream_); });
  }

  void run_by_hand() {
    const cudaHostFn_t on_host = [](void* step) { static_cast<const Step*>(step)->on_host(); };
    for (Step& step : steps_) {
      if (is_on_host(step)) {
        cuda::check(cudaLaunchHostFunc(stream_.get(), on_host, &step), "enqueueing a host function");
      } else {
        step(stream_.get());
      }
    }
    stream_.synchronize();
  }

  bool has_host_steps_;
  bool replays_;
  std::size_t kernels_;
  cuda::PinnedBuffer<std::uint32_t> turn_;
  std::vector<Step> steps_;
  ReferenceStream stream_;
  std::optional<ReferenceGraph> graph_by_hand_;
  Side last_side_ = Side::none;
};

}  // namespace

void add_cuda_to(Registry& registry) {
  const auto add = [&](const char* name, Form form) {
    registry.test(name).cuda.make = [form](const Case& wanted, Context& context) {
      require_launch_count(wanted);
      return std::make_unique<GpuChain>(wanted, context, form);
    };
  };
  add("gpu_chain", Form::chain);
  add("gpu_round_trip", Form::round_trip);
  add("gpu_replay", Form::replay);
}

}  // namespace weft::workloads::overhead

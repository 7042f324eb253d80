#include "benchmarks/scheduler/program_benchmark.hpp"

#include "benchmarks/scheduler/tbb_references.hpp"
#include "support/cpu_peer.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

namespace weft::workloads::scheduler {
namespace {

using Runner = std::function<void(std::span<const Step>)>;

void run_blocking(TaskSystem& tasks, std::span<const Step> steps, std::span<LaunchOptions> declared) {
  for (std::size_t i = 0; i < steps.size(); ++i) tasks.run(steps[i].tasks, steps[i].body, declared[i]);
}

void run_async(TaskSystem& tasks, std::span<const Step> steps, std::span<LaunchOptions> declared) {
  std::vector<Launch> launches;
  launches.reserve(steps.size());
  launch_and_sync(tasks, [&] {
    for (const Step& step : steps) {
      LaunchOptions& options = declared[launches.size()];
      for (const std::size_t predecessor : step.after) options.after.push_back(launches[predecessor]);
      launches.push_back(tasks.launch(step.tasks, step.body, options));
      options.after = {};
    }
  });
}

bool is_chain(std::span<const Step> steps) {
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (steps[i].after != std::vector{i - 1}) return false;
  }
  return true;
}

class ProgramBenchmark final : public Benchmark {
 public:
  ProgramBenchmark(std::unique_ptr<Program> program, Submission submission, std::size_t threads)
      : program_(std::move(program)), submission_(submission), threads_(threads) {
    for (const Step& step : program_->steps()) {
      declared_.push_back({.name = step.name, .reads = step.reads, .writes = {step.writes}});
    }
  }

  void poison(Context& /*context*/) override { program_->poison(); }
  std::optional<std::string> check(Context& /*context*/) override { return program_->check(); }

  Sample run(Context& context) override {
    const auto submit = submission_ == Submission::async ? run_async : run_blocking;
    return timed([&](std::span<const Step> steps) { submit(context.tasks, steps, declared_); });
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    if (!peer.is_tbb()) return {plain_reference(peer)};
    std::vector all{tbb_reference(peer, "", run_parallel_for), tbb_reference(peer, " affinity", affinity_runner())};
    if (submission_ == Submission::async && !is_chain(program_->steps())) {
      all.push_back(tbb_reference(peer, " flow graph", run_flow_graph));
    }
    return all;
  }

 private:
  Sample timed(const Runner& runner) {
    program_->rewind();
    return {wall_ms([&] { runner(program_->steps()); })};
  }

  Reference plain_reference(const CpuPeer& peer) {
    const Runner runner = [peer](std::span<const Step> steps) {
      for (const Step& step : steps) {
        peer.for_ranges(step.tasks, [body = step.body](std::size_t begin, std::size_t end) {
          for (std::size_t task = begin; task < end; ++task) body(task);
        });
      }
    };
    return {peer.name(), [this, runner] { return timed(runner); }};
  }

  Reference tbb_reference(const CpuPeer& peer, const char* form, Runner runner) {
    return {peer.name() + form, [this, peer, runner = std::move(runner)] {
              Sample sample;
              peer.in_arena([&] { sample = timed(runner); });
              return sample;
            }};
  }

  std::unique_ptr<Program> program_;
  Submission submission_;
  std::size_t threads_;
  std::vector<LaunchOptions> declared_;  ///< For each step, all but its edges.
};

}  // namespace

std::unique_ptr<Benchmark> make_benchmark(std::unique_ptr<Program> program, Submission submission,
                                          std::size_t threads) {
  return std::make_unique<ProgramBenchmark>(std::move(program), submission, threads);
}

}  // namespace weft::workloads::scheduler

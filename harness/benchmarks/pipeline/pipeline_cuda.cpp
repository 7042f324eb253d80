#include "benchmarks/pipeline/blocking_streams.hpp"
#include "benchmarks/pipeline/options.hpp"
#include "benchmarks/pipeline/pipeline.hpp"
#include "benchmarks/pipeline/sample_logs.hpp"
#include "interface/registry.hpp"
#include "support/free_memory.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <string>

namespace weft::workloads::pipeline {
namespace {

constexpr std::size_t lanes_per_thread = 2;
constexpr std::size_t host_bytes_per_line = 24;  // Text and pinned numbers, with the slack of a growing string.

std::vector<latency::Lane> make_lanes(cuda::Device& gpu, std::size_t count, std::size_t lines) {
  std::vector<latency::Lane> lanes;
  while (lanes.size() < count) lanes.emplace_back(gpu, lines);
  return lanes;
}

class PipelineBenchmark final : public Benchmark {
 public:
  PipelineBenchmark(const Case& setup, std::size_t mean_lines, Context& context)
      : threads_(setup.threads),
        logs_(context.tasks, setup.size, mean_lines, setup.seed),
        lanes_(make_lanes(*context.gpu, lanes_per_thread * threads_, logs_.most_lines())),
        reference_(*context.gpu, std::span(lanes_).first(threads_)) {}

  // No summary has distinct values and no count.
  void poison(Context& /*context*/) override { summaries_.assign(logs_.paths().size(), {.distinct = 1}); }

  Sample run(Context& context) override {
    return {wall_ms([&] { summaries_ = latency::Pipeline(context.tasks, *context.gpu, logs_.paths()).run(lanes_); })};
  }

  std::optional<std::string> check(Context& /*context*/) override {
    const auto [found, expected] = std::ranges::mismatch(summaries_, logs_.summaries());
    if (expected == logs_.summaries().end()) return std::nullopt;
    return "the summary of file " + std::to_string(found - summaries_.begin()) + " is not that of std::sort";
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const auto timed = [this, peer](Waiting waiting) {
      return [this, peer, waiting] {
        summaries_.resize(logs_.paths().size());
        return Sample{wall_ms([&] { reference_.run(peer, waiting, logs_.paths(), summaries_); })};
      };
    };
    return {{peer.name() + ", spinning on streams", timed(Waiting::spinning)},
            {peer.name() + ", sleeping on streams", timed(Waiting::sleeping)}};
  }

 private:
  std::size_t threads_;
  SampleLogs logs_;
  std::vector<latency::Lane> lanes_;
  BlockingStreams reference_;
  std::vector<latency::Summary> summaries_;
};

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("pipeline").cuda.make = [](const Case& setup, Context& context) {
    const std::size_t mean_lines = mean_lines_of(setup.arguments);
    require_memory(lanes_per_thread * setup.threads * mean_lines, host_bytes_per_line);
    return std::make_unique<PipelineBenchmark>(setup, mean_lines, context);
  };
}

}  // namespace weft::workloads::pipeline

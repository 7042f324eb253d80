#include "benchmarks/pipeline/blocking_streams.hpp"
#include "benchmarks/pipeline/options.hpp"
#include "benchmarks/pipeline/pipeline.hpp"
#include "benchmarks/pipeline/sample_logs.hpp"
#include "interface/registry.hpp"
#include "support/device_fixture.hpp"

#include <algorithm>
#include <string>

namespace weft::workloads::pipeline {
namespace {

constexpr std::size_t lanes_per_thread = 2;
constexpr std::size_t host_bytes_per_line = 24;  // Text and pinned numbers, with the slack of a growing string.

Parts on_gpu(DeviceFixture& fixture) {
  const Case& wanted = fixture.wanted;
  const std::size_t mean_lines = mean_lines_of(wanted.arguments);
  require_memory(lanes_per_thread * wanted.threads * mean_lines, host_bytes_per_line);
  const auto* const logs = fixture.make<SampleLogs>(fixture.tasks, wanted.size, mean_lines, wanted.seed);
  auto* const lanes = fixture.make<std::vector<latency::Lane>>();
  while (lanes->size() < lanes_per_thread * wanted.threads) lanes->emplace_back(fixture.gpu, logs->most_lines());
  auto* const by_hand = fixture.make<BlockingStreams>(fixture.gpu, std::span(*lanes).first(wanted.threads));
  auto* const summaries = fixture.make<std::vector<latency::Summary>>(logs->paths().size());

  const auto run = [=](Context& context) {
    return Sample{
        wall_ms([&] { *summaries = latency::Pipeline(context.tasks, *context.gpu, logs->paths()).run(*lanes); })};
  };
  const auto check = [=](Context&) -> Fault {
    const auto [found, expected] = std::ranges::mismatch(*summaries, logs->summaries());
    if (expected == logs->summaries().end()) return std::nullopt;
    return "the summary of file " + std::to_string(found - summaries->begin()) + " is not that of std::sort";
  };
  const auto on_peer = [=](const CpuPeer& peer) {
    const auto waiting = [&](const char* how, Waiting way) {
      return wall_reference(peer.name() + how, [=] { by_hand->run(peer, way, logs->paths(), *summaries); });
    };
    return std::vector{waiting(", spinning on streams", Waiting::spinning),
                       waiting(", sleeping on streams", Waiting::sleeping)};
  };
  // No summary has distinct values and no count.
  const auto poison = [=](Context&) { summaries->assign(logs->paths().size(), {.distinct = 1}); };
  return {.poison = poison, .run = run, .check = check, .on_peer = on_peer};
}

}  // namespace

void add_cuda_to(Registry& registry) { registry.test("pipeline").cuda.make = maker(on_gpu); }

}  // namespace weft::workloads::pipeline

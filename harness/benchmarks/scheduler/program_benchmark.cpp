#include "benchmarks/scheduler/program_benchmark.hpp"

#include "benchmarks/scheduler/tbb_references.hpp"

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

void run_plainly(const CpuPeer& peer, std::span<const Step> steps) {
  for (const Step& step : steps) {
    peer.for_ranges(step.tasks, [body = step.body](std::size_t begin, std::size_t end) {
      for (std::size_t task = begin; task < end; ++task) body(task);
    });
  }
}

}  // namespace

Parts parts_of(Fixture& fixture, std::unique_ptr<Program> made, Submission submission) {
  Program* const program = fixture.keep(std::move(made))->get();
  auto* const declared = fixture.make<std::vector<LaunchOptions>>();  // For each step, all but its edges.
  for (const Step& step : program->steps())
    declared->push_back({.name = step.name, .reads = step.reads, .writes = {step.writes}});

  const auto timed = [=](const Runner& runner) {
    program->rewind();
    return Sample{wall_ms([&] { runner(program->steps()); })};
  };
  const auto run = [=, submit = submission == Submission::async ? run_async : run_blocking](Context& context) {
    return timed([&](std::span<const Step> steps) { submit(context.tasks, steps, *declared); });
  };
  const auto on_peer = [=](const CpuPeer& peer) -> std::vector<Reference> {
    if (!peer.is_tbb()) return {{peer.name(), [=] { return timed(std::bind_front(run_plainly, std::cref(peer))); }}};
    const auto in_arena = [&](const char* form, const Runner& runner) {
      return Reference{peer.name() + form, [=] {
                         Sample sample;
                         peer.in_arena([&] { sample = timed(runner); });
                         return sample;
                       }};
    };
    std::vector all{in_arena("", run_parallel_for), in_arena(" affinity", affinity_runner())};
    if (submission == Submission::async && !is_chain(program->steps()))
      all.push_back(in_arena(" flow graph", run_flow_graph));
    return all;
  };
  return {.poison = [=](Context&) { program->poison(); },
          .run = run,
          .check = [=](Context&) { return program->check(); },
          .on_peer = on_peer};
}

}  // namespace weft::workloads::scheduler

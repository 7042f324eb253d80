#include "interface/chosen.hpp"
#include "saxpy/bench/command.hpp"
#include "saxpy/bench/host_arrays.hpp"
#include "saxpy/launches.hpp"

#include <weft/kernels/detail/textbook.hpp>
#include <weft/kernels/saxpy.hpp>
#include <weft/workloads/saxpy.hpp>

namespace weft::workloads::axpy {
namespace {

/// A tile of x and of the result, which the later passes work on, fit a first-level cache of 32 KiB with room to spare.
constexpr std::size_t tile_floats = 2048;

using Kernel = void (*)(const Operands&);

void scalar(const Operands& part) { kernels::saxpy_scalar(Problem::a, part.x, part.y, part.result); }

void vector(const Operands& part) { kernels::saxpy_vector(Problem::a, part.x, part.y, part.result); }

template <Kernel Compute>
Launch cached_pass(TaskSystem& tasks, const Operands& all, const LaunchOptions& options) {
  const auto task = [all](Range range) { Compute(all.part(range)); };
  return tasks.launch(blocks(all.size(), task_floats), task, declaring(all, options));
}

Launch streaming_pass(TaskSystem& tasks, const Operands& all, const LaunchOptions& options) {
  return saxpy(tasks, Problem::a, all.x, all.y, all.result, options);
}

/// A launch for each pass, each after the one before.
template <auto LaunchPass>
void pass_by_pass(TaskSystem& tasks, const Operands& all, std::size_t passes) {
  launch_and_sync(tasks, [&] {
    Launch last;
    for (std::size_t pass = 0; pass < passes; ++pass) {
      last = LaunchPass(tasks, all.for_pass(pass), {.name = "saxpy pass", .after = {last}});
    }
  });
}

void tile_by_tile(TaskSystem& tasks, const Operands& all, std::size_t passes) {
  const auto task = [&](Range range) {
    const Operands chunk = all.part(range);
    for (std::size_t tile = 0; tile < chunk.chunks(tile_floats); ++tile) {
      for (std::size_t pass = 0; pass < passes; ++pass) {
        vector(chunk.chunk(tile, tile_floats).for_pass(pass));
      }
    }
  };
  tasks.run(blocks(all.size(), task_floats), task, declaring(all, {.name = "saxpy tiles"}));
}

using Schedule = void (*)(TaskSystem&, const Operands&, std::size_t passes);

Parts on_cpu(Fixture& fixture) {
  const Problem problem = problem_of(fixture.wanted);
  const auto schedule = chosen<Schedule>("--algorithm", fixture.wanted.algorithm,
                                         {{"stream", pass_by_pass<streaming_pass>},
                                          {"scalar", pass_by_pass<cached_pass<scalar>>},
                                          {"ispc", pass_by_pass<cached_pass<vector>>},
                                          {"tiled", tile_by_tile}});
  require_memory(problem.size, 5 * sizeof(float));
  const Operands all = host_arrays(fixture, problem);

  const auto every_pass = [=](const std::string& name, const CpuPeer& peer, auto body) {
    return wall_reference(name, [=] {
      for (std::size_t pass = 0; pass < problem.passes; ++pass) {
        peer.for_ranges(all.size(),
                        [&](std::size_t at, std::size_t end) { body(all.for_pass(pass).part({at, end}), at); });
      }
    });
  };
  const auto plain = [](const Operands& part, std::size_t) {
    kernels::saxpy_plain(Problem::a, part.x, part.y, part.result);
  };
  // Copying x and half of y moves as many bytes as a pass does.
  const auto copy = [=, to = fixture.array<float>(all.size() + all.size() / 2)](const Operands& part, std::size_t at) {
    std::ranges::copy(part.x, to.subspan(at).begin());
    std::ranges::copy(part.y.first(part.size() / 2), to.subspan(all.size() + at / 2).begin());
  };
  return {
      .run = [=](Context& context) { return Sample{wall_ms([&] { schedule(context.tasks, all, problem.passes); })}; },
      .check = [=](Context& context) { return check_on_host(context.tasks, problem, all); },
      .on_peer = [=](const CpuPeer& peer) { return std::vector{every_pass(peer.running("plain loop"), peer, plain)}; },
      .limits = {every_pass("copy on all threads", CpuPeer(Variant::sleep, fixture.wanted.threads), copy)},
      .work = work_of(problem)};
}

}  // namespace

void add_to(Registry& registry) {
  registry.tests.push_back({
      .name = "saxpy",
      .summary = "result = a·x + y on floats",
      .size_unit = "elements",
      .takes_fill = true,
      .options = {{"--passes", "How often a·x is added; the tiled algorithm does them all tile by tile", "1"},
                  {"--block-size", "Threads in a CUDA block, 16 to 1024", "1024"}},
      .cpu = {{{"stream"}, {"scalar", true}, {"ispc"}, {"tiled"}}, {20'000'000}, {2'000'000}, maker(on_cpu)},
      .cuda = {{{"tuned"}}, {std::uint64_t{1} << 28}, {std::uint64_t{1} << 26}},
  });
  registry.tests.push_back({
      .name = "saxpy_host",
      .summary = "saxpy on the GPU, from and to pageable host memory",
      .size_unit = "elements",
      .takes_fill = true,
      .cuda = {{{"overlapped"}}, {100'000'000}, {8'000'000}},
  });
  registry.commands.push_back(saxpy_command());
}

}  // namespace weft::workloads::axpy

#include "stencil/bench/command.hpp"
#include "stencil/bench/host_grids.hpp"
#include "stencil/bench/on_cpu.hpp"

namespace weft::workloads::stencil_workload {
namespace {

template <class T>
Parts on_cpu(Fixture& fixture) {
  static_cast<void>(block_of(fixture.wanted.arguments));  // A bad value is refused without a GPU too.
  const CpuMethod method = cpu_method_named(fixture.wanted.algorithm);
  const auto grids = HostGrids<T>::in(fixture);
  const Steps<T> steps = with_spare(grids.steps);
  // Else a slab that ran too early could find the right values there, from the run before.
  fixture.add_output(std::as_writable_bytes(std::span(steps.spare.get(), steps.spare_cells())));

  // With a barrier after each step.
  const auto step_by_step = [=](const std::string& name, const CpuPeer& peer, auto body) {
    return wall_reference(name, [=] {
      for (std::size_t step = 0; step < steps.count; ++step) {
        peer.for_ranges(steps.sides[0], [&](std::size_t begin, std::size_t end) {
          kernels::StencilSlab<T> slab = steps.whole(step);
          slab.first_plane = begin;
          slab.end_plane = end;
          body(slab);
        });
      }
    });
  };
  const auto plain = [](const kernels::StencilSlab<T>& slab) { kernels::stencil_plain(slab, 0, slab.rows); };
  // It spoils the output, which each checked run writes anew.
  const auto copy = [](const kernels::StencilSlab<T>& slab) {
    const std::size_t cells = slab.rows * slab.columns;
    std::copy(slab.input + slab.first_plane * cells, slab.input + slab.end_plane * cells,
              slab.output + slab.first_plane * cells);
  };
  return {.run = timed_launch(
              [=](Context& context) { return launch_steps(context.tasks, in_passes(steps, method), method); }),
          .check = [=](Context& context) { return grids.check(context.tasks); },
          .on_peer =
              [=](const CpuPeer& peer) { return std::vector{step_by_step(peer.running("plain loop"), peer, plain)}; },
          .limits = {step_by_step("copy on all threads", CpuPeer(Variant::sleep, fixture.wanted.threads), copy)},
          .work = grids.work()};
}

}  // namespace

MakeBenchmark cpu_maker() { return by_type({{"float", maker(on_cpu<float>)}, {"double", maker(on_cpu<double>)}}); }

}  // namespace weft::workloads::stencil_workload

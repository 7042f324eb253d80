#include "stencil/bench/command.hpp"
#include "stencil/bench/host_grids.hpp"
#include "stencil/bench/on_cpu.hpp"
#include "support/benchmark_parts.hpp"
#include "support/cpu_peer.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

namespace weft::workloads::stencil_workload {
namespace {

template <class T>
class CpuBenchmark final : public Benchmark {
 public:
  CpuBenchmark(const Case& wanted, TaskSystem& tasks)
      : method_(cpu_method_named(wanted.algorithm)),
        threads_(wanted.threads),
        grids_(wanted, tasks),
        steps_(with_spare(grids_.steps())) {}

  void poison(Context& context) override {
    grids_.poison(context.tasks);
    // Else a slab that ran too early could find the right values there, from the run before.
    poison_with_nan(std::span(steps_.spare.get(), steps_.spare_cells()));
  }
  std::optional<std::string> check(Context& context) override { return grids_.check(context.tasks); }
  [[nodiscard]] Work work() const override { return grids_.work(); }

  Sample run(Context& context) override {
    TaskSystem& tasks = context.tasks;
    return {wall_ms([&] { launch_and_sync(tasks, [&] { launch_steps(tasks, steps_, method_); }); })};
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const auto plain = [](const kernels::StencilSlab<T>& slab) { kernels::stencil_plain(slab, 0, slab.rows); };
    return {{peer.running("plain loop"), [this, peer, plain] { return step_by_step(peer, plain); }}};
  }

  /// It spoils the output, which each checked run writes anew.
  std::vector<Reference> limits() override {
    const auto copy = [](const kernels::StencilSlab<T>& slab) {
      const std::size_t cells = slab.rows * slab.columns;
      std::copy(slab.input + slab.first_plane * cells, slab.input + slab.end_plane * cells,
                slab.output + slab.first_plane * cells);
    };
    return {{"copy on all threads",
             [this, copy, peer = CpuPeer(Variant::sleep, threads_)] { return step_by_step(peer, copy); }}};
  }

 private:
  /// With a barrier after each step.
  Sample step_by_step(const CpuPeer& peer, void (*body)(const kernels::StencilSlab<T>&)) const {
    return {wall_ms([&] {
      for (std::size_t step = 0; step < steps_.count; ++step) {
        peer.for_ranges(steps_.sides[0], [&](std::size_t begin, std::size_t end) {
          kernels::StencilSlab<T> slab = steps_.whole(step);
          slab.first_plane = begin;
          slab.end_plane = end;
          body(slab);
        });
      }
    })};
  }

  CpuMethod method_;
  std::size_t threads_;
  HostGrids<T> grids_;
  Steps<T> steps_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context) {
  static_cast<void>(block_of(wanted.arguments));
  return make_float_or_double<CpuBenchmark>(wanted, wanted, context.tasks);
}

}  // namespace weft::workloads::stencil_workload

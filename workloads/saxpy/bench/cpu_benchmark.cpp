#include "interface/errors.hpp"
#include "saxpy/bench/host_arrays.hpp"
#include "saxpy/bench/saxpy.hpp"
#include "saxpy/launches.hpp"
#include "support/cpu_peer.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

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

Schedule schedule_of(const std::string& algorithm) {
  if (algorithm == "stream") return pass_by_pass<streaming_pass>;
  if (algorithm == "scalar") return pass_by_pass<cached_pass<scalar>>;
  if (algorithm == "ispc") return pass_by_pass<cached_pass<vector>>;
  if (algorithm == "tiled") return tile_by_tile;
  throw InputError("saxpy has no algorithm '" + algorithm + "' on the CPU");
}

class CpuBenchmark final : public Benchmark {
 public:
  CpuBenchmark(const Case& wanted, const Problem& problem, TaskSystem& tasks)
      : problem_(problem),
        threads_(wanted.threads),
        schedule_(schedule_of(wanted.algorithm)),
        arrays_(problem, tasks),
        copy_(problem.size + problem.size / 2) {}

  void poison(Context& context) override { arrays_.poison(context.tasks); }
  std::optional<std::string> check(Context& context) override { return arrays_.check(context.tasks); }
  [[nodiscard]] Work work() const override { return work_of(problem_); }

  Sample run(Context& context) override {
    return {wall_ms([&] { schedule_(context.tasks, arrays_.operands(), problem_.passes); })};
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    return {{peer.running("plain loop"), [this, peer] {
               return every_pass(peer, [](const Operands& part, std::size_t /*begin*/) {
                 kernels::saxpy_plain(Problem::a, part.x, part.y, part.result);
               });
             }}};
  }

  /// Copying x and half of y moves as many bytes as a pass does.
  std::vector<Reference> limits() override {
    return {{"copy on all threads", [this, peer = CpuPeer(Variant::sleep, threads_)] {
               return every_pass(peer, [to = copy_.span(), size = problem_.size](const Operands& part, std::size_t at) {
                 std::ranges::copy(part.x, to.subspan(at).begin());
                 std::ranges::copy(part.y.first(part.size() / 2), to.subspan(size + at / 2).begin());
               });
             }}};
  }

 private:
  Sample every_pass(const CpuPeer& peer, const std::function<void(const Operands&, std::size_t begin)>& body) const {
    return {wall_ms([&] {
      for (std::size_t pass = 0; pass < problem_.passes; ++pass) {
        const Operands all = arrays_.operands().for_pass(pass);
        peer.for_ranges(all.size(), [&](std::size_t begin, std::size_t end) { body(all.part({begin, end}), begin); });
      }
    })};
  }

  Problem problem_;
  std::size_t threads_;
  Schedule schedule_;
  HostArrays arrays_;
  HostFloats copy_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context) {
  const Problem problem = problem_of(wanted);
  require_memory(problem.size, 5 * sizeof(float));
  return std::make_unique<CpuBenchmark>(wanted, problem, context.tasks);
}

}  // namespace weft::workloads::axpy

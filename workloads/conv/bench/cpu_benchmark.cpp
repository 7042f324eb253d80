#include "conv/bench/conv.hpp"
#include "support/benchmark_parts.hpp"
#include "support/cpu_peer.hpp"
#include "support/free_memory.hpp"

namespace weft::workloads::conv {
namespace {

class CpuBenchmark final : public Benchmark {
 public:
  CpuBenchmark(const Problem& problem, const Case& wanted, TaskSystem& tasks)
      : problem_(problem),
        method_(method_named(wanted.algorithm)),
        threads_(wanted.threads),
        filter_(problem.filter()),
        input_(problem.sides.count()),
        output_(input_.size()),
        expected_(input_.size()) {
    const std::size_t width = problem.sides.width;
    const auto fill = [&](std::size_t row) {
      for (std::size_t i = row * width; i < (row + 1) * width; ++i) input_[i] = problem.input(i);
    };
    const auto expect = [&](std::size_t row) {
      for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
        expected_[i] =
            static_cast<float>(exact_output(input_.data(), problem.sides, filter_.data(), problem.filter_sides, i));
      }
    };
    tasks.run(rows(), fill, {.name = "conv fill", .writes = {input_}});
    tasks.run(rows(), expect, {.name = "conv in double", .reads = {input_, filter_}, .writes = {expected_}});
  }

  void poison(Context& /*context*/) override { poison_with_nan(output_); }

  Sample run(Context& context) override {
    return {wall_ms([&] { context.tasks.wait(launch(context.tasks, method_, operands())); })};
  }

  std::optional<std::string> check(Context& /*context*/) override {
    const float tolerance = problem_.tolerance();
    for (std::size_t i = 0; i < output_.size(); ++i) {
      if (is_close(output_[i], expected_[i], tolerance)) continue;
      return describe_wrong_output(problem_.sides, i, output_[i], expected_[i]);
    }
    return std::nullopt;
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const auto plain = [all = operands()](std::size_t first, std::size_t last) {
      kernels::conv_plain(all, first, last);
    };
    return {wall_reference(peer.running("naive loop"), [this, peer, plain] { peer.for_ranges(rows(), plain); })};
  }

  [[nodiscard]] Work work() const override { return work_of(problem_); }

 private:
  [[nodiscard]] std::size_t rows() const { return problem_.sides.depth * problem_.sides.height; }
  [[nodiscard]] ConvOperands operands() { return {input_, problem_.sides, filter_, problem_.filter_sides, output_}; }

  Problem problem_;
  Method method_;
  std::size_t threads_;
  std::vector<float> filter_;
  std::vector<float> input_;
  std::vector<float> output_;
  std::vector<float> expected_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(const Kind& kind, const Case& wanted, Context& context) {
  const Problem problem = problem_of(kind, wanted);
  require_memory(problem.sides.count(), 3 * sizeof(float));
  return std::make_unique<CpuBenchmark>(problem, wanted, context.tasks);
}

}  // namespace weft::workloads::conv

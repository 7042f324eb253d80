#include "benchmarks/gpu_graphs/gpu_graphs.hpp"
#include "benchmarks/gpu_graphs/graph_kernels.hpp"
#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

namespace weft::workloads::gpu_graphs {
namespace {

/// Steps of `width` kernels. The values' first row is the input, and each step writes the next.
class WideGraph final : public Benchmark {
 public:
  WideGraph(const Case& wanted, Context& context, std::uint32_t steps, std::chrono::nanoseconds time)
      : width_(static_cast<std::uint32_t>(wanted.size)),
        expected_(std::size_t{width_} * (steps + 1)),
        values_(context.gpu->device_buffer<std::uint64_t>(expected_.size())),
        streams_(width_) {
    std::iota(expected_.begin(), expected_.end(), wanted.seed);
    std::mt19937_64 random(wanted.seed);
    for (std::uint32_t index = 0; index < width_ * steps; ++index) {
      const std::uint32_t column = index % width_;
      const std::uint32_t step = index / width_;
      Cell cell{
          expected_.data(), {std::max(column, 1U) - 1, column, std::min(column + 1, width_ - 1)}, index + width_, time};
      if (wanted.algorithm == "butterfly")
        cell.inputs = {column, column, (column ^ 1U << step % std::bit_width(width_ / 2 | 1)) % width_};
      if (wanted.algorithm == "random")
        std::ranges::generate(cell.inputs, [&] { return static_cast<std::uint32_t>(random() % width_); });
      std::ranges::sort(cell.inputs);
      for (std::uint32_t& input : cell.inputs) input += step * width_;
      expected_[cell.output] = cell.result();
      cell.values = values_.data();
      cells_.push_back(cell);
    }
    for (std::size_t index = 0; index < 2 * std::size_t{width_}; ++index) {
      cudaEvent_t event = nullptr;
      cuda::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
      events_.emplace_back(event, &cudaEventDestroy);
    }
  }

  void poison(Context& context) override {
    std::vector<std::uint64_t> start(expected_.size());
    std::copy_n(expected_.begin(), width_, start.begin());
    context.tasks.wait(context.gpu->upload<std::uint64_t>(start, values_.span()));
  }

  Sample run(Context& context) override {
    return measure([&] {
      std::vector<Launch> two_steps(events_.size());
      const auto wrote = [&](std::uint32_t value) -> Launch& { return two_steps[value % two_steps.size()]; };
      launch_and_sync(context.tasks, [&] {
        for (const Cell& cell : cells_) {
          const auto [a, b, c] = cell.inputs;
          wrote(cell.output) = context.gpu->launch(cell, {.name = "cell", .after = {wrote(a), wrote(b), wrote(c)}});
        }
      });
    });
  }

  std::optional<std::string> check(Context& context) override {
    std::vector<std::uint64_t> got(expected_.size());
    context.tasks.wait(context.gpu->download<std::uint64_t>(values_.span(), got));
    const std::size_t wrong = std::ranges::mismatch(got, expected_).in1 - got.begin();
    if (wrong == got.size()) return std::nullopt;
    return "kernel " + std::to_string(wrong % width_) + " of step " + std::to_string(wrong / width_) +
           " did not run after its inputs";
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    return {{"a stream a column with events, by hand", [this] { return measure([this] { run_by_hand(); }); }}};
  }

 private:
  [[nodiscard]] Sample measure(const std::function<void()>& graph) const {
    const double ms = wall_ms(graph);
    return {ms, {{"µs a launch", 1e3 * ms / static_cast<double>(cells_.size())}}};
  }

  void run_by_hand() {
    const auto event_of = [&](std::uint32_t value) { return events_[value % events_.size()].get(); };
    for (const Cell& cell : cells_) {
      cudaStream_t stream = streams_[cell.output % width_].get();
      std::uint32_t waited = 0;
      for (const std::uint32_t input : cell.inputs) {
        if (input < width_ || input == cell.output - width_ || input == std::exchange(waited, input)) continue;
        cuda::check(cudaStreamWaitEvent(stream, event_of(input)), "waiting for an event");
      }
      cell(stream);
      cuda::check(cudaEventRecord(event_of(cell.output), stream), "recording an event");
    }
    for (const ReferenceStream& stream : streams_) stream.synchronize();
  }

  std::uint32_t width_;
  std::vector<std::uint64_t> expected_;
  cuda::DeviceBuffer<std::uint64_t> values_;
  std::vector<Cell> cells_;
  std::vector<ReferenceStream> streams_;
  std::vector<std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)>> events_;
};

}  // namespace

void add_cuda_to(Registry& registry) {
  const auto wide = [](std::uint32_t steps, std::chrono::microseconds time) {
    return [=](const Case& wanted, Context& context) {
      require_size(wanted, 4096);
      return std::make_unique<WideGraph>(wanted, context, steps, time);
    };
  };
  registry.test("gpu_wide").cuda.make = wide(30, std::chrono::microseconds(200));
  registry.test("gpu_wide_short").cuda.make = wide(60, std::chrono::microseconds(20));
  registry.test("gpu_loop").cuda.make = loop_maker();
  registry.test("gpu_cholesky").cuda.make = &make_cholesky;
}

}  // namespace weft::workloads::gpu_graphs

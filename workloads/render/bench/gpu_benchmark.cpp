#include "render/bench/benchmarks.hpp"
#include "render/bench/gpu_frame.hpp"
#include "support/gpu_timing.hpp"
#include "support/run_on_device.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/render_cuda.hpp>

#include <algorithm>
#include <utility>

namespace weft::workloads::render {
namespace {

/// The rows that the `per-pixel` reference draws: all, unless that takes long and fewer still fill a large GPU.
int reference_rows(std::size_t circles, Extent extent) {
  constexpr double most_visits = 2e11;
  constexpr double least_pixels = 1 << 18;
  const double pixels = std::max(most_visits / static_cast<double>(std::max<std::size_t>(circles, 1)), least_pixels);
  return static_cast<int>(std::min<double>(pixels / extent.width, extent.height));
}

class GpuBenchmark final : public Benchmark {
 public:
  GpuBenchmark(BenchmarkInput input, Context& context)
      : frame_(input.scenery, input.plan, context),
        circles_(std::move(input.scenery.circles)),
        host_(input.plan.extent),
        checker_(input.threads) {}

  void poison(Context& context) override { poison_on_device(context, "poison image", frame_.image()); }

  Sample run(Context& context) override {
    return {timer_.launches_ms(context, [&](const Launch& start) { return frame_.draw(*context.gpu, start); })};
  }

  std::optional<std::string> check(Context& context) override {
    context.tasks.wait(frame_.read_back(*context.gpu, host_));
    return checker_.check(circles_, host_);
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    const Extent extent = host_.extent();
    const int rows = reference_rows(circles_.size(), extent);
    const auto draw = [this, extent, rows] {
      const double ms = timer_.stream_ms([&](cudaStream_t stream) {
        kernels::render::gpu::draw_per_pixel(frame_.circles(), extent, {0, rows}, frame_.image(), stream);
      });
      return Sample{ms * extent.height / rows};
    };
    if (rows == extent.height) return {{"naive per-pixel kernel", draw}};
    return {
        {.name = "naive per-pixel kernel, " + std::to_string(rows) + " of " + std::to_string(extent.height) + " rows",
         .run = draw,
         .is_checked = false,
         .is_estimate = true}};
  }

 private:
  GpuFrame frame_;
  std::vector<Circle> circles_;
  Image host_;
  ImageChecker checker_;
  DeviceTimer timer_;
};

}  // namespace

std::unique_ptr<Benchmark> make_gpu_benchmark(BenchmarkInput input, Context& context) {
  return std::make_unique<GpuBenchmark>(std::move(input), context);
}

}  // namespace weft::workloads::render

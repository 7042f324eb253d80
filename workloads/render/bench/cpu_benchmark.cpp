#include "interface/errors.hpp"
#include "render/bench/benchmarks.hpp"
#include "render/bench/cpu_frame.hpp"
#include "support/benchmark_parts.hpp"
#include "support/cpu_peer.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace weft::workloads::render {
namespace {

/// The serial renderer's work, in pixels tested. One takes about three nanoseconds.
double serial_work(std::span<const Circle> circles, Extent extent) {
  constexpr double circle_overhead = 40;
  const auto inside = [](float centre, float radius) {
    return std::max(0.0F, std::min(centre + radius, 1.0F) - std::max(centre - radius, 0.0F));
  };
  double area = 0;
  for (const Circle& circle : circles) area += inside(circle.x, circle.radius) * inside(circle.y, circle.radius);
  return area * extent.width * extent.height + circle_overhead * static_cast<double>(circles.size());
}

class CpuBenchmark final : public Benchmark {
 public:
  explicit CpuBenchmark(BenchmarkInput input)
      : threads_(input.threads), frame_(std::move(input.scenery), input.plan), checker_(threads_) {}

  void poison(Context& /*context*/) override { poison_with_nan(frame_.image().floats()); }

  Sample run(Context& context) override {
    TaskSystem& tasks = context.tasks;
    return {wall_ms([&] { tasks.wait(frame_.draw(tasks, frame_.needs_clear() ? frame_.clear(tasks) : Launch{})); })};
  }

  std::optional<std::string> check(Context& /*context*/) override {
    return checker_.check(frame_.circles(), frame_.image());
  }

  std::vector<Reference> references(Variant variant) override {
    constexpr double most_work_a_thread = 1e8;
    constexpr double estimate_work_a_thread = 3e7;
    const CpuPeer peer(variant, threads_);
    const std::size_t threads = variant == Variant::serial ? 1 : threads_;
    const double work = serial_work(frame_.circles(), frame_.image().extent()) / static_cast<double>(threads);
    const auto stride = static_cast<std::size_t>(std::ceil(work / estimate_work_a_thread));
    // A share of a few circles says little about the rest.
    if (work > most_work_a_thread && frame_.circles().size() / stride >= 16) return {estimate(peer, threads, stride)};
    return {wall_reference(peer.running("naive renderer"),
                           [this, peer, threads] { draw_in_bands(frame_.circles(), peer, threads, frame_.image()); })};
  }

 private:
  /// Draws every `stride`th circle into an image of its own. Time is linear in the circles, apart from clearing.
  Reference estimate(const CpuPeer& peer, std::size_t threads, std::size_t stride) {
    const std::span<const Circle> circles = frame_.circles();
    std::vector<Circle> share;
    for (std::size_t i = 0; i < circles.size(); i += stride) share.push_back(circles[i]);
    if (!scratch_) {
      scratch_.emplace(frame_.image().extent());
      draw_in_bands({}, peer, threads, *scratch_);  // Maps its pages.
    }
    const double scale = static_cast<double>(circles.size()) / static_cast<double>(share.size());
    const auto draw = [this, peer, threads, scale, share = std::move(share)] {
      const double clear_ms = wall_ms([&] { draw_in_bands({}, peer, threads, *scratch_); });
      const double share_ms = wall_ms([&] { draw_in_bands(share, peer, threads, *scratch_); });
      return Sample{clear_ms + std::max(share_ms - clear_ms, 0.0) * scale};
    };
    return {.name = peer.running("naive renderer") + ", 1/" + std::to_string(stride) + " of the circles",
            .run = draw,
            .is_checked = false,
            .is_estimate = true};
  }

  std::size_t threads_;
  CpuFrame frame_;
  ImageChecker checker_;
  std::optional<Image> scratch_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(BenchmarkInput input) {
  constexpr double most_visits = 4e9;
  const auto [width, height] = input.plan.extent;
  if (input.plan.method == Method::per_pixel &&
      static_cast<double>(input.scenery.circles.size()) * width * height > most_visits) {
    throw Unavailable("per-pixel would take minutes on the CPU; use --quick or a smaller --size");
  }
  return std::make_unique<CpuBenchmark>(std::move(input));
}

}  // namespace weft::workloads::render

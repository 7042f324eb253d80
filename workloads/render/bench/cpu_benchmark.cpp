#include "interface/errors.hpp"
#include "render/bench/benchmark_input.hpp"
#include "render/bench/command.hpp"
#include "render/bench/cpu_frame.hpp"
#include "support/fixture.hpp"

#include <algorithm>
#include <cmath>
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

/// Draws every `stride`th circle into an image of its own. Time is linear in the circles, apart from clearing.
Reference estimate(std::span<const Circle> circles, const CpuPeer& peer, std::size_t stride, Image* scratch) {
  std::vector<Circle> share;
  for (std::size_t i = 0; i < circles.size(); i += stride) share.push_back(circles[i]);
  draw_in_bands({}, peer, *scratch);  // Maps its pages.
  const double scale = static_cast<double>(circles.size()) / static_cast<double>(share.size());
  const auto draw = [=, share = std::move(share)] {
    const double clear_ms = wall_ms([&] { draw_in_bands({}, peer, *scratch); });
    const double share_ms = wall_ms([&] { draw_in_bands(share, peer, *scratch); });
    return Sample{clear_ms + std::max(share_ms - clear_ms, 0.0) * scale};
  };
  return {.name = peer.running("naive renderer") + ", 1/" + std::to_string(stride) + " of the circles",
          .run = draw,
          .is_checked = false,
          .is_estimate = true};
}

Parts on_cpu(Fixture& fixture, const SceneTest& drawn) {
  constexpr double most_visits = 4e9;
  constexpr double most_work_a_thread = 1e8;
  constexpr double estimate_work_a_thread = 3e7;
  auto [scenery, plan] = make_input(drawn, fixture.wanted);
  const Extent extent = plan.extent;
  if (plan.method == Method::per_pixel &&
      static_cast<double>(scenery.circles.size()) * extent.width * extent.height > most_visits) {
    throw Unavailable("per-pixel would take minutes on the CPU; use --quick or a smaller --size");
  }
  auto* const frame = fixture.make<CpuFrame>(std::move(scenery), plan);
  auto* const checker = fixture.make<ImageChecker>(fixture.wanted.threads);
  fixture.add_output(std::as_writable_bytes(frame->image().floats()));

  const auto launch = [=](Context& context) {
    return frame->draw(context.tasks, frame->needs_clear() ? frame->clear(context.tasks) : Launch{});
  };
  const auto on_peer = [=,
                        scratch = fixture.make<std::optional<Image>>()](const CpuPeer& peer) -> std::vector<Reference> {
    const std::span<const Circle> circles = frame->circles();
    const double work = serial_work(circles, extent) / static_cast<double>(peer.threads());
    const auto stride = static_cast<std::size_t>(std::ceil(work / estimate_work_a_thread));
    // A share of a few circles says little about the rest.
    if (work > most_work_a_thread && circles.size() / stride >= 16) {
      return {estimate(circles, peer, stride, *scratch ? &**scratch : &scratch->emplace(extent))};
    }
    return {wall_reference(peer.running("naive renderer"), [=] { draw_in_bands(circles, peer, frame->image()); })};
  };
  return {.run = timed_launch(launch),
          .check = [=](Context&) { return checker->check(frame->circles(), frame->image()); },
          .on_peer = on_peer};
}

}  // namespace

void add_to(Registry& registry) {
  for (const SceneTest& drawn : scene_tests()) {
    Test test{
        .name = drawn.name, .summary = "Draws " + std::string(drawn.scene->summary), .size_unit = "pixels a side"};
    test.cuda = {.algorithms = {{"tiled"}}, .sizes = {1024}, .quick_sizes = {128}};
    test.cpu = test.cuda;
    if (drawn.has_job_for_every_tile) {
      test.summary += ", with a launch for every tile";
    } else {
      test.options = {tile_jobs_option()};
      test.cuda.algorithms.push_back({.name = "per-pixel", .is_textbook = true});
      test.cpu.algorithms = test.cuda.algorithms;
      test.cpu.algorithms.push_back({.name = "cpuref", .is_textbook = true});
    }
    test.cpu.make = maker(on_cpu, drawn);
    registry.tests.push_back(std::move(test));
  }
  registry.commands.push_back(render_command());
}

}  // namespace weft::workloads::render

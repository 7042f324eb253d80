#include "render/bench/benchmark_input.hpp"
#include "render/bench/command.hpp"
#include "render/bench/gpu_frame.hpp"
#include "support/device_fixture.hpp"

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

Parts on_gpu(DeviceFixture& fixture, const SceneTest& drawn) {
  auto [scenery, plan] = make_input(drawn, fixture.wanted);
  const Extent extent = plan.extent;
  const GpuFrame frame(scenery, plan, fixture.context);
  fixture.add_device_output(std::as_writable_bytes(frame.image()));
  const std::span<const Circle> circles = *fixture.keep(std::move(scenery.circles));
  auto* const host = fixture.make<Image>(extent);
  auto* const checker = fixture.make<ImageChecker>(fixture.wanted.threads);
  auto* const timer = fixture.make<DeviceTimer>();

  const auto check = [=](Context& context) {
    context.tasks.wait(frame.read_back(*context.gpu, *host));
    return checker->check(circles, *host);
  };
  const int rows = reference_rows(circles.size(), extent);
  const auto draw = [=] {
    const double ms = timer->stream_ms([&](cudaStream_t stream) {
      kernels::render::gpu::draw_per_pixel(frame.circles(), extent, {0, rows}, frame.image(), stream);
    });
    return Sample{ms * extent.height / rows};
  };
  const bool is_whole = rows == extent.height;
  const std::string share =
      is_whole ? "" : ", " + std::to_string(rows) + " of " + std::to_string(extent.height) + " rows";
  return {
      .run = timer->run([=](Context& context, const Launch& start) { return frame.draw(*context.gpu, start); }),
      .check = check,
      .references = {
          {.name = "naive per-pixel kernel" + share, .run = draw, .is_checked = is_whole, .is_estimate = !is_whole}}};
}

}  // namespace

void add_cuda_to(Registry& registry) {
  for (const SceneTest& drawn : scene_tests()) registry.test(drawn.name).cuda.make = maker(on_gpu, drawn);
  registry.command("render").cuda = render_with(gpu_slot);
}

}  // namespace weft::workloads::render

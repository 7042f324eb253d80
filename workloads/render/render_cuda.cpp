#include "interface/registry.hpp"
#include "render/benchmarks.hpp"
#include "render/command.hpp"
#include "render/gpu_frame.hpp"
#include "support/timing.hpp"

namespace weft::workloads::render {
namespace {

Drawing draw_on_gpu(std::span<const Circle> circles, const Plan& plan, Context& context) {
  const GpuFrame frame(circles, plan, context);
  Drawing drawing{Image(plan.extent)};
  drawing.render_ms = wall_ms([&] { context.tasks.wait(frame.draw(*context.gpu)); });
  drawing.read_back_ms = wall_ms([&] { frame.read_back(context, drawing.image); });
  return drawing;
}

}  // namespace

void add_cuda_to(Registry& registry) {
  for (const SceneTest& drawn : scene_tests()) {
    registry.test(drawn.name).cuda.make = [drawn](const Case& wanted, Context& context) {
      return make_gpu_benchmark(make_input(drawn, wanted), context);
    };
  }
  registry.command("render").cuda = render_with(draw_on_gpu);
}

}  // namespace weft::workloads::render

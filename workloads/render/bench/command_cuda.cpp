#include "render/bench/command.hpp"
#include "render/bench/gpu_frame.hpp"

namespace weft::workloads::render {

Slot gpu_slot(const Scenery& scenery, const Plan& plan, Context& context) {
  cuda::Device& gpu = *context.gpu;
  const auto host = std::make_shared<Image>(plan.extent);
  const GpuFrame frame(scenery, plan, context);
  Slot slot{.steps = {}, .image = host.get()};
  if (!scenery.drifts.empty()) {
    slot.steps[Step::advance] = [frame, &gpu](std::uint32_t number, const Launch& after) {
      return frame.advance(gpu, number, after);
    };
  }
  slot.steps[Step::render] = [frame, &gpu](std::uint32_t, const Launch& after) { return frame.draw(gpu, after); };
  slot.steps[Step::read_back] = [frame, host, &gpu](std::uint32_t, const Launch& after) {
    return frame.read_back(gpu, *host, after);
  };
  return slot;
}

}  // namespace weft::workloads::render

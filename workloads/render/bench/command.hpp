#pragma once

#include "interface/registry.hpp"
#include "render/bench/animation.hpp"

namespace weft::workloads::render {

/// `weft render`, drawing on the CPU.
[[nodiscard]] Command render_command();
/// The body of `weft render` for the device that `make_slot` uses.
[[nodiscard]] Command::Run render_with(MakeSlot make_slot);

/// Defined only in a build with CUDA.
[[nodiscard]] Slot gpu_slot(const Scenery& scenery, const Plan& plan, Context& context);

}  // namespace weft::workloads::render

#pragma once

#include "interface/registry.hpp"
#include "render/bench/animation.hpp"

namespace weft::workloads::render {

/// `weft render`, drawing on the CPU.
[[nodiscard]] Command render_command();
/// The body of `weft render` for the device that `make_slot` uses.
[[nodiscard]] Command::Run render_with(MakeSlot make_slot);

}  // namespace weft::workloads::render

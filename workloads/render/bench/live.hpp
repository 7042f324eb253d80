#pragma once

#include "render/bench/animation.hpp"

namespace weft::workloads::render {

/// Shows the frames in a window, round and round, until the user quits. The next is drawn while one is being shown.
void show_live(const std::string& name, const Animation& animation, const MakeSlot& make_slot, Context& context);

}  // namespace weft::workloads::render

#pragma once

#include "execution/core.hpp"

#include <weft/task_system.hpp>

namespace weft::testing {

/// The calling thread's.
inline detail::Lane& lane_in(TaskSystem& system) {
  system.sync();
  return *detail::last_lane.lane;
}

}  // namespace weft::testing

#pragma once

#include "execution/lane.hpp"

#include <cstdint>

namespace weft::detail {

/// Closes the open epoch, and returns its number once it has drained. Meanwhile the caller runs that epoch's work and
/// earlier, or with `runs_anything` later work too.
std::uint64_t drain_epoch(Lane& lane, bool runs_anything) noexcept;

/// TaskSystem::sync.
void sync_all(Lane& lane);

}  // namespace weft::detail

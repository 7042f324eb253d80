#pragma once

// How many of a GPU's callbacks run at once, and whether they keep their order.

#include "graph/turnstile.hpp"
#include "platform/tuning.hpp"

#include <algorithm>

namespace weft::detail {

/// For a device that has work enough.
[[nodiscard]] constexpr Turnstile::Pace calm_pace(std::uint8_t most_turns) noexcept {
  return {std::min(most_turns, tuning::callbacks_at_once), true};
}

/// The more of the `busy` streams have run `dry`, the more the device needs work soon, and the less in order.
[[nodiscard]] constexpr Turnstile::Pace pace_for(std::size_t busy, std::size_t dry, std::uint8_t most_turns) noexcept {
  if (busy >= tuning::streams_to_calm || dry * tuning::dry_share_to_hurry < busy) return calm_pace(most_turns);
  return {most_turns, dry * tuning::dry_share_for_any_order < busy};
}

}  // namespace weft::detail

#pragma once

// When a tile may stop early.
//
// Walking last to first, a pixel keeps the colour gathered so far and its transmittance: the weight left for all that
// lies beneath. Colours lie in [0, 2], within 1 of white, so putting white in place of the rest is wrong by at most the
// transmittance.
//
// The two orders also round differently, by up to 2^-25 an operation. With no alpha under `faint_alpha`, a pixel is
// hidden within 620 blends, and all roundings stay inside the 3.9e-5 that `hidden_transmittance` leaves of the
// tolerance, with room for `faint_allowance` fainter circles. More of those could pile up any number of roundings, so a
// tile that meets more starts again in list order, with the serial renderer's own arithmetic. So does a tile that
// meets a fading circle, whose alpha may be faint at some pixels and not at others.
//
// Sums above 1 round twice as coarsely. That could use up the margin only if nearly all of a pixel's 620 roundings fell
// the same way, which takes colours picked one by one for it.

#include <cstdint>

namespace weft::kernels::render {

enum class Order : std::uint8_t { last_to_first, first_to_last };

inline constexpr float hidden_transmittance = 0x1p-14F;
inline constexpr float faint_alpha = 1.0F / 64;
inline constexpr int faint_allowance = 32;

/// An alpha of zero changes nothing in either order.
constexpr bool is_faint(float alpha) { return alpha > 0 && alpha < faint_alpha; }

}  // namespace weft::kernels::render

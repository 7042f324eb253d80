#pragma once

// How snow moves. A position is a function of the frame's number, in integers, so frames can be made in any order and
// every device agrees on them.

#include <weft/kernels/render.hpp>

#include <cstdint>

namespace weft::workloads::render {

/// Goes round once in 2^32.
struct Phase {
  std::uint32_t start;
  std::uint32_t step;

  /// In [0, 2^22).
  [[nodiscard]] constexpr std::int64_t at(std::uint32_t frame) const { return (start + frame * step) >> 10; }
};

struct Drift {
  static constexpr std::int64_t side = 1 << 22;  ///< The image's, in the unit of lengths here.

  Phase fall;
  Phase wind;
  Phase swing;
  std::int32_t swing_width;

  /// A flake that leaves the image comes back on the other side, after a margin that hides the jump.
  constexpr void place(kernels::render::Circle& circle, std::uint32_t frame) const {
    const auto with_margins = [](std::int64_t phase) { return phase + phase / 16 - side / 32; };
    // Two arcs of a parabola stand in for a sine.
    const std::int64_t turn = swing.at(frame) - side / 2;
    const std::int64_t wave = 16 * turn * (side / 2 - (turn < 0 ? -turn : turn)) / side;
    const std::int64_t x = with_margins(wind.at(frame)) + wave * swing_width / side;
    circle.x = static_cast<float>(x) / side;
    circle.y = static_cast<float>(side - with_margins(fall.at(frame))) / side;
  }
};

}  // namespace weft::workloads::render

#pragma once

// How circles move. A position is a function of the frame's number, in integers, so frames can be made in any order and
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

enum class Motion : std::uint8_t { flake, ball, spark };

struct Drift {
  static constexpr std::int64_t side = 1 << 22;  ///< The image's, in the unit of lengths and of phases here.

  struct Offset {
    std::int32_t x = 0;
    std::int32_t y = 0;
  };

  Motion motion = Motion::flake;
  Phase vertical{};
  Phase sideways{};
  Phase swing{};
  Offset reach{};   ///< A flake's swing, the size of a ball's court, or how far a spark flies.
  Offset origin{};  ///< The corner of a ball's court.

  constexpr void place(kernels::render::Circle& circle, std::uint32_t frame) const {
    if (motion == Motion::flake) fall(circle, frame);
    if (motion == Motion::ball) bounce(circle, frame);
    if (motion == Motion::spark) burst(circle, frame);
  }

  static constexpr void put(kernels::render::Circle& circle, std::int64_t x, std::int64_t y) {
    circle.x = static_cast<float>(x) / side;
    circle.y = static_cast<float>(y) / side;
  }

  /// A flake that leaves the image comes back on the other side, after a margin that hides the jump.
  constexpr void fall(kernels::render::Circle& circle, std::uint32_t frame) const {
    const auto with_margins = [](std::int64_t phase) { return phase + phase / 16 - side / 32; };
    // Two arcs of a parabola stand in for a sine.
    const std::int64_t turn = swing.at(frame) - side / 2;
    const std::int64_t wave = 16 * turn * (side / 2 - (turn < 0 ? -turn : turn)) / side;
    put(circle, with_margins(sideways.at(frame)) + wave * reach.x / side, side - with_margins(vertical.at(frame)));
  }

  /// From wall to wall, in parabolas that lose no height.
  constexpr void bounce(kernels::render::Circle& circle, std::uint32_t frame) const {
    const std::int64_t across = 2 * sideways.at(frame) - side;
    const std::int64_t time = vertical.at(frame);
    put(circle, origin.x + (across < 0 ? -across : across) * reach.x / side,
        origin.y + 4 * time * (side - time) / side * reach.y / side);
  }

  /// It climbs with its rocket for a quarter of a turn, and then slows, sinks and fades. Each turn has another place,
  /// which `sideways` and `swing` give.
  constexpr void burst(kernels::render::Circle& circle, std::uint32_t frame) const {
    const auto turn = static_cast<std::uint32_t>((vertical.start + std::uint64_t{frame} * vertical.step) >> 32);
    const std::int64_t x = side / 8 + sideways.at(turn) * 3 / 4;
    const std::int64_t y = side * 9 / 20 + swing.at(turn) * 2 / 5;
    const std::int64_t time = vertical.at(frame) - side / 4;
    if (time < 0) {
      put(circle, x, y - 16 * time * time / side * y / side);
      circle.alpha = 1.0F / 16;
      return;
    }
    const std::int64_t left = side - time * 4 / 3;
    const std::int64_t spread = side - left * left / side * left / side * left / side;
    put(circle, x + reach.x * spread / side, y + reach.y * spread / side - time * time / side / 4);
    const std::int64_t glow = side - (side - left) * (side - left) / side;
    circle.alpha = static_cast<float>(glow) / side;
  }
};

}  // namespace weft::workloads::render

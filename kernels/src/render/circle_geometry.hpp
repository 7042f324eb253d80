#pragma once

// The arithmetic that every renderer shares. It is constexpr so that device code may call it, and is compiled with no
// contraction into fused multiply-adds.

#include <weft/kernels/render.hpp>

#include <limits>

namespace weft::kernels::render {

constexpr float pixel_centre(int index, int side) {
  return (static_cast<float>(index) + 0.5F) / static_cast<float>(side);
}

constexpr bool covers(float dx, float dy, float radius_squared) { return dx * dx + dy * dy <= radius_squared; }

constexpr float blend(float alpha, float colour, float beneath) { return alpha * colour + (1 - alpha) * beneath; }

/// How much alpha a circle loses for each unit of squared distance. Finite, and 0 if it does not fade.
constexpr float fade_slope(float alpha, float fade, float radius_squared) {
  return fade > 0 && radius_squared >= std::numeric_limits<float>::min() ? alpha * fade / radius_squared : 0.0F;
}

/// At a covered pixel. Without a slope the distance is left out, since its square may be infinite.
constexpr float alpha_at(float dx, float dy, float alpha, float slope) {
  return slope > 0 ? alpha - slope * (dx * dx + dy * dy) : alpha;
}

/// How far `centre` lies outside [low, high]. Rounding is monotonic, so when both ends are pixel centres, a circle that
/// fails `covers` with these distances covers no pixel between them.
constexpr float distance_outside(float centre, float low, float high) {
  if (centre < low) return low - centre;
  return centre > high ? centre - high : 0.0F;
}

/// The whole part of `position`, held to [0, side].
constexpr int clamped_index(float position, int side) {
  const auto limit = static_cast<float>(side);
  const float positive = position > 0 ? position : 0.0F;
  return static_cast<int>(positive < limit ? positive : limit);
}

/// Includes every pixel along one axis that the circle covers.
constexpr Range pixels_reached(float centre, float radius, int side) {
  // The roundings in `covers`, in `pixel_centre` and below add up to less than 2^-21 of this magnitude.
  const float magnitude = radius + (centre < 0 ? -centre : centre) + 1;
  // A square that overflows is no less than any distance's, so such a circle covers everything.
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float reach = radius * radius < infinity ? radius + magnitude * 0x1p-20F : infinity;
  const auto scale = static_cast<float>(side);
  return {clamped_index((centre - reach) * scale + 0.5F, side), clamped_index((centre + reach) * scale + 0.5F, side)};
}

struct Box {
  Range columns;
  Range rows;
};

/// Includes every tile in which the circle covers a pixel. It has no branch, so that loops over it vectorise.
constexpr Box tiles_reached(float x, float y, float radius, Extent extent, int side) {
  const Range columns = pixels_reached(x, radius, extent.width);
  const Range rows = pixels_reached(y, radius, extent.height);
  const auto tiles = [side](Range pixels) {
    const int first = pixels.begin / side;
    return Range{first, pixels.empty() ? first : (pixels.end + side - 1) / side};
  };
  return {tiles(columns), tiles(rows)};
}

}  // namespace weft::kernels::render

#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <algorithm>
#include <array>

namespace weft::kernels::render {
namespace {

/// The part of a circle's blend that is the same for every pixel.
struct Paint {
  Paint(const Circle& circle, float alpha)
      : added{alpha * circle.red, alpha * circle.green, alpha * circle.blue}, kept(1 - alpha) {}

  void blend_into(float* pixel) const {
    for (int c = 0; c < channels; ++c) pixel[c] = added[c] + kept * pixel[c];
  }

  std::array<float, channels> added;
  float kept;
};

float slope_of(const Circle& circle) { return fade_slope(circle.alpha, circle.fade, circle.radius * circle.radius); }

}  // namespace

void draw_in_order(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> band) {
  std::array<float, max_side> centres;  // Spares the inner loop a division.
  for (int x = 0; x < extent.width; ++x) centres[x] = pixel_centre(x, extent.width);

  for (const Circle& listed : circles) {
    const Range reached = pixels_reached(listed.y, listed.radius, extent.height);
    const Range shared{std::max(reached.begin, rows.begin), std::min(reached.end, rows.end)};
    if (shared.empty()) continue;
    const Circle circle = listed;  // A copy cannot alias the image, so it stays in registers.
    const Range columns = pixels_reached(circle.x, circle.radius, extent.width);
    const auto blend_with = [&](auto paint_at) {
      for (int y = shared.begin; y < shared.end; ++y) {
        const float dy = pixel_centre(y, extent.height) - circle.y;
        float* const row = band.data() + extent.floats_in(y - rows.begin);
        for (int x = columns.begin; x < columns.end; ++x) {
          const float dx = centres[x] - circle.x;
          if (covers(dx, dy, circle.radius * circle.radius)) paint_at(dx, dy).blend_into(row + x * channels);
        }
      }
    };
    if (const float slope = slope_of(circle); slope > 0) {
      blend_with([&](float dx, float dy) { return Paint(circle, alpha_at(dx, dy, circle.alpha, slope)); });
    } else {
      blend_with([paint = Paint(circle, circle.alpha)](float, float) { return paint; });
    }
  }
}

void draw_per_pixel(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> band) {
  float* next = band.data();
  for (int row = rows.begin; row < rows.end; ++row) {
    const float y = pixel_centre(row, extent.height);
    for (int column = 0; column < extent.width; ++column) {
      const float x = pixel_centre(column, extent.width);
      std::array<float, channels> pixel{1, 1, 1};
      for (const Circle& circle : circles) {
        if (!covers(x - circle.x, y - circle.y, circle.radius * circle.radius)) continue;
        Paint(circle, alpha_at(x - circle.x, y - circle.y, circle.alpha, slope_of(circle))).blend_into(pixel.data());
      }
      next = std::copy(pixel.begin(), pixel.end(), next);
    }
  }
}

}  // namespace weft::kernels::render

#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"

#include <algorithm>
#include <array>

namespace weft::kernels::render {
namespace {

void blend_into(float* pixel, const Circle& circle) {
  pixel[0] = blend(circle.alpha, circle.red, pixel[0]);
  pixel[1] = blend(circle.alpha, circle.green, pixel[1]);
  pixel[2] = blend(circle.alpha, circle.blue, pixel[2]);
}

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
    for (int y = shared.begin; y < shared.end; ++y) {
      const float dy = pixel_centre(y, extent.height) - circle.y;
      float* const row = band.data() + extent.floats_in(y - rows.begin);
      for (int x = columns.begin; x < columns.end; ++x) {
        if (covers(centres[x] - circle.x, dy, circle.radius * circle.radius)) blend_into(row + x * channels, circle);
      }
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
        if (covers(x - circle.x, y - circle.y, circle.radius * circle.radius)) blend_into(pixel.data(), circle);
      }
      next = std::copy(pixel.begin(), pixel.end(), next);
    }
  }
}

}  // namespace weft::kernels::render

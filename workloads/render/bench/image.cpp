#include "render/bench/image.hpp"

#include "interface/errors.hpp"
#include "support/free_memory.hpp"

#include <weft/kernels/detail/rounding.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace weft::workloads::render {

Image::Image(Extent extent) : extent_(extent) {
  constexpr std::size_t cache_line = 64;
  const std::size_t bytes = kernels::rounded_up(extent.floats() * sizeof(float), cache_line);
  if (bytes <= free_memory()) floats_.reset(static_cast<float*>(std::aligned_alloc(cache_line, bytes)));
  if (!floats_) {
    throw InputError("an image of " + std::to_string(extent.width) + "x" + std::to_string(extent.height) + " needs " +
                     std::to_string(bytes >> 20) + " MiB, more memory than is free");
  }
}

void append_row(const Image& image, int y, std::vector<std::uint8_t>& bytes) {
  const std::span<const float> row = image.rows({y, y + 1});
  bytes.resize(bytes.size() + row.size());
  std::transform(row.begin(), row.end(), bytes.end() - std::ssize(row), [](float value) {
    return static_cast<std::uint8_t>(std::clamp(static_cast<int>(255 * value), 0, 255));
  });
}

void draw_cpuref(std::span<const kernels::render::Circle> circles, Extent extent, Range rows, std::span<float> band) {
  std::fill(band.begin(), band.end(), 1.0F);
  kernels::render::draw_in_order(circles, extent, rows, band);
}

std::optional<std::string> first_difference(const Image& image, Range rows, std::span<const float> expected) {
  using kernels::render::channels;
  const std::span<const float> actual = image.rows(rows);
  const auto [wrong, right] = std::mismatch(actual.begin(), actual.end(), expected.begin(), [](float a, float b) {
    return std::abs(a - b) <= kernels::render::tolerance;
  });
  if (wrong == actual.end()) return std::nullopt;

  constexpr std::array names{"red", "green", "blue"};
  const auto index = wrong - actual.begin();
  const int width = image.extent().width;
  std::ostringstream message;
  message << "pixel (" << index / channels % width << ", " << rows.begin + index / channels / width
          << ") from the bottom left has " << names[index % channels] << ' ' << *wrong << ", and cpuref has " << *right;
  return message.str();
}

}  // namespace weft::workloads::render

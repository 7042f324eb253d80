#include <weft/kernels/conv.hpp>

#include <algorithm>

namespace weft::kernels {
namespace {

/// Adds one row of the filter over one row of the input.
void add_row(std::span<float> sums, const float* inputs, std::span<const float> weights) {
  const std::ptrdiff_t width = std::ssize(sums);
  for (std::ptrdiff_t tap = 0; tap < std::ssize(weights); ++tap) {
    const float weight = weights[tap];
    const std::ptrdiff_t shift = tap - std::ssize(weights) / 2;
    const std::ptrdiff_t end = std::min(width, width - shift);
    for (std::ptrdiff_t x = std::max<std::ptrdiff_t>(0, -shift); x < end; ++x) sums[x] += weight * inputs[x + shift];
  }
}

}  // namespace

void conv_plain(const ConvOperands& operands, std::size_t first, std::size_t last) noexcept {
  const auto [depth, height, width] = operands.sides;
  const ConvSides& taps = operands.filter_sides;
  for (std::size_t row = first; row < last; ++row) {
    const std::span<float> sums = operands.output.subspan(row * width, width);
    std::ranges::fill(sums, 0.0F);
    for (std::size_t filter_row = 0; filter_row < taps.depth * taps.height; ++filter_row) {
      // Before the first plane or row, these wrap to beyond the last.
      const std::size_t z = row / height + filter_row / taps.height - taps.depth / 2;
      const std::size_t y = row % height + filter_row % taps.height - taps.height / 2;
      if (z >= depth || y >= height) continue;
      add_row(sums, operands.input.data() + (z * height + y) * width,
              operands.filter.subspan(filter_row * taps.width, taps.width));
    }
  }
}

}  // namespace weft::kernels

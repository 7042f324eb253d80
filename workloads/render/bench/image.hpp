#pragma once

#include <weft/kernels/render.hpp>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::workloads::render {

using kernels::render::Extent;
using kernels::render::Range;

/// Pixels in host memory, laid out as the kernels want them.
class Image {
 public:
  /// Leaves the pixels uninitialised. Throws an InputError if the machine has too little memory.
  explicit Image(Extent extent);

  [[nodiscard]] Extent extent() const noexcept { return extent_; }
  [[nodiscard]] std::span<float> floats() noexcept { return rows({0, extent_.height}); }
  [[nodiscard]] std::span<const float> floats() const noexcept { return rows({0, extent_.height}); }
  [[nodiscard]] std::span<float> rows(Range range) noexcept { return span_of(range); }
  [[nodiscard]] std::span<const float> rows(Range range) const noexcept { return span_of(range); }

 private:
  [[nodiscard]] std::span<float> span_of(Range range) const noexcept {
    return {floats_.get() + extent_.floats_in(range.begin), extent_.floats_in(range.size())};
  }

  Extent extent_;
  std::unique_ptr<float, void (*)(void*)> floats_{nullptr, &std::free};
};

/// Adds a row as it is shown or saved: each byte 255 * clamp(value), truncated.
void append_row(const Image& image, int y, std::vector<std::uint8_t>& bytes);

/// Clears `band`, which holds just these rows, and draws them with the serial renderer.
void draw_cpuref(std::span<const kernels::render::Circle> circles, Extent extent, Range rows, std::span<float> band);

/// Describes the first value in the image's `rows` that is not within the tolerance of `expected`, which holds just
/// those rows.
[[nodiscard]] std::optional<std::string> first_difference(const Image& image, Range rows,
                                                          std::span<const float> expected);

}  // namespace weft::workloads::render

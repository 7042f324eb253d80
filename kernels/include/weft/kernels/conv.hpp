#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <cstddef>
#include <span>

// output[p] = Σ filter[t] · input[p + t − centre] over the filter's taps t: the filter is not flipped, and the input is
// zero outside its sides. Each sum starts at zero and takes the taps in the filter's order.
namespace weft::kernels {

/// The sides of a dense array whose rows are contiguous. An image has depth 1.
struct ConvSides {
  std::size_t depth = 1;
  std::size_t height = 1;
  std::size_t width = 1;

  [[nodiscard]] constexpr std::size_t count() const noexcept { return depth * height * width; }
};

inline constexpr std::size_t conv_widest_filter = 15;

/// Each span has the size of its sides, and the output overlaps neither of the others. The filter's sides are odd and
/// at most `conv_widest_filter`, and its weights finite. Nothing here checks that.
struct ConvOperands {
  std::span<const float> input;
  ConvSides sides;  ///< Of the input and of the output.
  std::span<const float> filter;
  ConvSides filter_sides;
  std::span<float> output;
};

/// Computes the output's rows [first, last), counted through all planes, with the loops that anyone would write.
void conv_plain(const ConvOperands& operands, std::size_t first, std::size_t last) noexcept;

/// The number of tiles into which `conv_tile` divides the output. They are numbered plane by plane.
[[nodiscard]] std::size_t conv_tile_count(const ConvSides& sides) noexcept;

/// Computes one tile with the vectors of `set`, which this processor must have. From AVX2 up it fuses each multiply and
/// add, and so gives the same values as the CUDA kernels.
void conv_tile(const ConvOperands& operands, std::size_t tile, InstructionSet set = best_instruction_set()) noexcept;

}  // namespace weft::kernels

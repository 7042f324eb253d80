#pragma once

#include <weft/kernels/instruction_set.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace weft::kernels {

/// An integer or a floating-point number, 32 or 64 bits wide.
template <class T>
concept Selectable = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// What to pick from an array, and where to pack it. It borrows its spans, which are host or device memory.
/// Floats compare as numbers: -0 equals 0, and NaN equals nothing.
class Selection {
 public:
  enum class Rule : std::uint8_t { non_zeros, repeats };

  /// The elements that are not zero. Throws `std::invalid_argument` unless `output` has room for all of `input`, and
  /// begins where it does or lies apart from it.
  template <Selectable T>
  [[nodiscard]] static Selection non_zeros(std::span<const std::type_identity_t<T>> input, std::span<T> output) {
    return {Rule::non_zeros, input, output, SIZE_MAX};
  }

  /// Every index i with input[i] == input[i + 1]. Throws `std::invalid_argument` unless `indices` lies apart from
  /// `input` and has room for one fewer than it holds, and Index can hold them all.
  template <Selectable T, Selectable Index>
    requires std::integral<Index>
  [[nodiscard]] static Selection repeats(std::span<T> input, std::span<Index> indices) {
    return {Rule::repeats, std::span<const T>(input), indices,
            std::make_unsigned_t<Index>(-1) >> std::is_signed_v<Index>};
  }

  [[nodiscard]] Rule rule() const noexcept { return rule_; }
  [[nodiscard]] bool has_floats() const noexcept { return has_floats_; }
  /// The bytes of an element of the input, and of the output.
  [[nodiscard]] std::size_t input_width() const noexcept { return input_width_; }
  [[nodiscard]] std::size_t output_width() const noexcept { return output_width_; }
  [[nodiscard]] std::span<const std::byte> input() const noexcept { return input_; }
  [[nodiscard]] std::span<std::byte> output() const noexcept { return output_; }

  /// The number of indices that might be picked: all of the input's, or for repeats all but the last.
  [[nodiscard]] std::size_t candidates() const noexcept {
    return input_.size() / input_width_ - (rule_ == Rule::repeats && !input_.empty() ? 1 : 0);
  }

 private:
  template <class T, class Output>
  Selection(Rule rule, std::span<const T> input, std::span<Output> output, std::size_t largest_index)
      : rule_(rule),
        has_floats_(std::is_floating_point_v<T>),
        input_width_(sizeof(T)),
        output_width_(sizeof(Output)),
        input_(std::as_bytes(input)),
        output_(std::as_writable_bytes(output)) {
    check(largest_index);
  }

  void check(std::size_t largest_index) const;

  Rule rule_;
  bool has_floats_;
  std::uint8_t input_width_;
  std::uint8_t output_width_;
  std::span<const std::byte> input_;
  std::span<std::byte> output_;
};

/// Packs what is picked of the candidates from `begin` up to `end` into `packed`, and returns how many those are.
/// `packed` has room for all those candidates, aligned like the output, and any of that room may be overwritten.
std::size_t select_block(const Selection& selection, std::size_t begin, std::size_t end, std::byte* packed,
                         InstructionSet set = best_instruction_set()) noexcept;

}  // namespace weft::kernels

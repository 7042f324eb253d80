#pragma once

#include <cstddef>
#include <iterator>
#include <stdexcept>

namespace weft {

/// The indices from `first` up to, but without, `last`. A range-based `for` visits them in order.
struct Range {
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = std::size_t;

    constexpr Iterator() noexcept = default;
    constexpr explicit Iterator(std::size_t index) noexcept : index_(index) {}

    constexpr std::size_t operator*() const noexcept { return index_; }
    constexpr Iterator& operator++() noexcept {
      ++index_;
      return *this;
    }
    constexpr Iterator operator++(int) noexcept { return Iterator(index_++); }
    constexpr bool operator==(const Iterator&) const noexcept = default;

   private:
    std::size_t index_ = 0;
  };

  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] constexpr std::size_t size() const noexcept { return last - first; }
  [[nodiscard]] constexpr Iterator begin() const noexcept { return Iterator(first); }
  [[nodiscard]] constexpr Iterator end() const noexcept { return Iterator(last); }
};

namespace detail {

/// [0, count) in parts of `grain` indices, of which the last may be shorter. A grain of zero is still to be chosen.
struct Blocks {
  std::size_t count;
  std::size_t grain;

  [[nodiscard]] constexpr std::size_t parts() const noexcept { return count == 0 ? 0 : (count - 1) / grain + 1; }
  /// The indices of the parts [first, last).
  [[nodiscard]] constexpr Range indices(std::size_t first, std::size_t last) const noexcept {
    const std::size_t start_of_last = (last - 1) * grain;
    return {first * grain, count - start_of_last < grain ? count : start_of_last + grain};
  }
};

struct Tiles {
  Blocks rows;
  Blocks columns;
};

}  // namespace detail

/// [0, count) as ranges that are never empty, and whose sizes weft chooses.
[[nodiscard]] constexpr detail::Blocks blocks(std::size_t count) noexcept { return {count, 0}; }

/// [0, count) as ranges of `grain` indices, of which only the last may be shorter. A grain of zero is
/// `std::invalid_argument`.
[[nodiscard]] constexpr detail::Blocks blocks(std::size_t count, std::size_t grain) {
  if (grain == 0) throw std::invalid_argument("weft::blocks needs a grain of at least 1");
  return {count, grain};
}

/// A grid as rectangles that are never empty, and whose sizes weft chooses.
[[nodiscard]] constexpr detail::Tiles tiles(std::size_t rows, std::size_t columns) noexcept {
  return {blocks(rows), blocks(columns)};
}

/// A grid as rectangles of `height` rows and `width` columns, cut short at its far edges. A side of zero is
/// `std::invalid_argument`.
[[nodiscard]] constexpr detail::Tiles tiles(std::size_t rows, std::size_t columns, std::size_t height,
                                            std::size_t width) {
  if (height == 0 || width == 0) throw std::invalid_argument("weft::tiles needs a height and a width of at least 1");
  return {blocks(rows, height), blocks(columns, width)};
}

}  // namespace weft

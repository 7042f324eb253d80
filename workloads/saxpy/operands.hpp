#pragma once

#include <weft/ranges.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace weft::workloads::axpy {

/// The three arrays of result = a·x + y, or the same part of each.
struct Operands {
  std::span<const float> x;
  std::span<const float> y;
  std::span<float> result;

  [[nodiscard]] std::size_t size() const noexcept { return result.size(); }
  [[nodiscard]] std::size_t chunks(std::size_t floats) const noexcept { return (size() + floats - 1) / floats; }

  [[nodiscard]] Operands part(Range range) const noexcept {
    const auto cut = [range](auto whole) { return whole.subspan(range.first, range.size()); };
    return {cut(x), cut(y), cut(result)};
  }

  /// The last chunk may be short.
  [[nodiscard]] Operands chunk(std::size_t index, std::size_t floats) const noexcept {
    return part({index * floats, std::min(size(), (index + 1) * floats)});
  }

  /// After the first pass, the result takes the place of y.
  [[nodiscard]] Operands for_pass(std::size_t pass) const noexcept { return {x, pass == 0 ? y : result, result}; }
};

/// A CPU task's share: long enough for the prefetchers to get going, short enough to balance many threads.
inline constexpr std::size_t task_floats = std::size_t{1} << 15;

}  // namespace weft::workloads::axpy

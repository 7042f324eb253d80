#pragma once

#include <weft/kernels/compact.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace weft::testing {

/// A selection within one block of memory, and what the standard library makes of it.
class SelectionCase {
 public:
  /// `run` is the mean length of a run of equal values, so a long one gives tiles that pick all or nothing.
  struct Layout {
    std::size_t size = 0;
    std::size_t input_offset = 0;
    std::size_t output_offset = 0;
    std::size_t run = 1;
  };

  /// Every rule and type: compact apart and in place, and repeats with either width of index.
  static std::vector<SelectionCase> all(const Layout& layout) {
    std::vector<SelectionCase> cases;
    add<std::int32_t>(layout, cases);
    add<std::int64_t>(layout, cases);
    add<float>(layout, cases);
    add<double>(layout, cases);
    return cases;
  }

  /// The block before the selection.
  [[nodiscard]] const std::vector<std::byte>& memory() const { return memory_; }
  [[nodiscard]] bool is_in_place() const { return input_at_ == output_at_; }
  /// The selection in a copy of the block.
  [[nodiscard]] kernels::Selection in(std::byte* block) const {
    return make_(block + input_at_, block + output_at_, layout_.size);
  }

  /// Checks the results, and that nothing changed outside them, or with `spoils_rest` outside the output.
  [[nodiscard]] ::testing::AssertionResult is_met_by(std::vector<std::byte> block, std::size_t count,
                                                     bool spoils_rest) const {
    const kernels::Selection selection = in(block.data());
    std::vector<std::byte> expected = memory_;
    if (spoils_rest) std::ranges::copy(selection.output(), &expected[output_at_]);
    std::ranges::copy(results_, &expected[output_at_]);
    const std::size_t expected_count = results_.size() / selection.output_width();
    if (count == expected_count && std::memcmp(block.data(), expected.data(), block.size()) == 0) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "rule " << static_cast<int>(selection.rule()) << " on " << layout_.size
                                         << " elements of " << selection.input_width() << " bytes, floats "
                                         << selection.has_floats() << ", from byte " << input_at_ << " to byte "
                                         << output_at_ << ": count " << count << " for " << expected_count
                                         << ", first wrong byte "
                                         << std::ranges::mismatch(block, expected).in1 - block.begin() << " of "
                                         << block.size();
  }

 private:
  using Make = kernels::Selection (*)(std::byte* input, std::byte* output, std::size_t size);

  SelectionCase(const Layout& layout, Make make, std::span<const std::byte> input, std::size_t input_at,
                std::size_t output_at, std::span<const std::byte> results)
      : layout_(layout),
        make_(make),
        input_at_(input_at),
        output_at_(output_at),
        memory_(output_at + 8 * layout.size + 256, std::byte{0x55}),
        results_(results.begin(), results.end()) {
    std::ranges::copy(input, &memory_[input_at]);
  }

  template <class T>
  static std::vector<T> hard_values(const Layout& layout) {
    using Limits = std::numeric_limits<T>;
    std::array<T, 6> choices{0, 0, Limits::lowest(), Limits::max(), 1, 2};
    if (Limits::has_quiet_NaN) choices = {0, -T{}, Limits::quiet_NaN(), Limits::infinity(), Limits::denorm_min(), 2};
    std::mt19937 random(layout.size);
    std::vector<T> values(layout.size);
    T value{};
    for (T& element : values) element = value = random() % layout.run == 0 ? choices[random() % choices.size()] : value;
    return values;
  }

  template <class T, class Index>
  static SelectionCase of_repeats(const Layout& layout, const std::vector<T>& values, std::size_t from,
                                  std::size_t to) {
    std::vector<Index> indices;
    for (auto at = values.begin(); (at = std::adjacent_find(at, values.end())) != values.end(); ++at) {
      indices.push_back(static_cast<Index>(at - values.begin()));
    }
    const Make make = [](std::byte* input, std::byte* output, std::size_t size) {
      return kernels::Selection::repeats(std::span(reinterpret_cast<T*>(input), size),
                                         std::span(reinterpret_cast<Index*>(output), size == 0 ? 0 : size - 1));
    };
    return {layout,
            make,
            std::as_bytes(std::span(values)),
            from,
            to + layout.output_offset * sizeof(Index),
            std::as_bytes(std::span(indices))};
  }

  template <class T>
  static void add(const Layout& layout, std::vector<SelectionCase>& cases) {
    const std::vector<T> values = hard_values<T>(layout);
    std::vector<T> kept = values;
    std::erase(kept, T{});
    const Make make = [](std::byte* input, std::byte* output, std::size_t size) {
      return kernels::Selection::non_zeros<T>({reinterpret_cast<T*>(input), size},
                                              {reinterpret_cast<T*>(output), size});
    };
    const std::size_t from = 256 + layout.input_offset * sizeof(T);
    const std::size_t to = (from + layout.size * sizeof(T)) / 256 * 256 + 512;
    for (const std::size_t output_at : {from, to + layout.output_offset * sizeof(T)}) {
      cases.push_back(
          {layout, make, std::as_bytes(std::span(values)), from, output_at, std::as_bytes(std::span(kept))});
    }
    cases.push_back(of_repeats<T, std::uint32_t>(layout, values, from, to));
    cases.push_back(of_repeats<T, std::int64_t>(layout, values, from, to));
  }

  Layout layout_;
  Make make_ = nullptr;
  std::size_t input_at_ = 0;
  std::size_t output_at_ = 0;
  std::vector<std::byte> memory_;
  std::vector<std::byte> results_;
};

}  // namespace weft::testing

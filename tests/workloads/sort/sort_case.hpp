#pragma once

// Sorts laid out in one stretch of memory, with what the standard library makes of them.

#include <weft/kernels/sort.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace weft::testing {

using kernels::KeyType;
using kernels::SortJob;
using Words = std::vector<std::uint32_t>;

enum class Keys : std::uint8_t { uniform, extremes, equal, sorted, reversed, few_per_byte, mostly_one, stretches };
inline constexpr unsigned key_patterns = 8;

inline bool is_before(KeyType type, std::uint32_t a, std::uint32_t b) {
  if (type == KeyType::uint32) return a < b;
  if (type == KeyType::int32) return static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b);
  const auto x = std::bit_cast<float>(a);
  const auto y = std::bit_cast<float>(b);
  const auto is_negative_nan = [](float number) { return std::isnan(number) && std::signbit(number); };
  // The C library's IEEE 754 order, since GCC 11 has no std::strong_order for floats.
  return is_negative_nan(x) != is_negative_nan(y) ? is_negative_nan(y) : totalorderf(&y, &x) == 0;
}

/// The indices of the keys in their stable order.
inline Words stable_order(std::span<const std::uint32_t> keys, KeyType type) {
  Words order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return keys[a] == keys[b] ? a < b : is_before(type, keys[a], keys[b]);
  });
  return order;
}

struct SortCase {
  std::size_t size = 0;
  KeyType type = KeyType::uint32;
  Keys pattern = Keys::uniform;
  unsigned key_bits = 32;
  bool has_values = false;
  bool keys_in_place = false;
  bool values_in_place = false;
  unsigned seed = 1;

  /// The rest is drawn from the seed.
  static SortCase drawn(std::size_t size, bool has_values, unsigned seed) {
    std::mt19937 random(seed);
    return {.size = size,
            .type = static_cast<KeyType>(random() % 3),
            .pattern = static_cast<Keys>(random() % 2 == 0 ? 0 : random() % key_patterns),
            .has_values = has_values,
            .keys_in_place = random() % 2 == 0,
            .values_in_place = random() % 2 == 0,
            .seed = seed};
  }

  /// The arrays begin at any multiple of four bytes, with unused words around them.
  [[nodiscard]] SortJob job_in(std::span<std::uint32_t> memory) const {
    std::mt19937 random(seed);
    std::array<std::span<std::uint32_t>, 4> arrays;
    for (std::size_t i = 0; i < (has_values ? 4 : 2); ++i) {
      arrays[i] = memory.subspan(i * (size + gap) + 1 + random() % (gap - 1), size);
    }
    return {arrays[0], arrays[keys_in_place ? 0 : 1], arrays[2], arrays[values_in_place ? 2 : 3], type, key_bits};
  }

  [[nodiscard]] Words input() const {
    // As floats: both zeros, the least and greatest of each sign, both infinities, and NaNs of both signs.
    constexpr std::array<std::uint32_t, 14> extremes{0,          0x80000000, 1,          0x80000001, 0x7F7FFFFF,
                                                     0xFF7FFFFF, 0x7F800000, 0xFF800000, 0x7F800001, 0xFF800001,
                                                     0x7FC00000, 0xFFC00000, 0x7FFFFFFF, 0xFFFFFFFF};
    std::mt19937 engine(seed);
    const auto random = [&] { return static_cast<std::uint32_t>(engine()); };
    Words memory((has_values ? 4 : 2) * (size + gap));
    std::ranges::generate(memory, random);
    const auto keys = std::span(memory).subspan(job_in(memory).keys.data() - memory.data(), size);
    std::uint32_t favourite = random();
    for (std::uint32_t& key : keys) {
      if (pattern == Keys::extremes) key = extremes[key % extremes.size()];
      if (pattern == Keys::few_per_byte) key &= 0x87031F07;
      if (pattern == Keys::equal || (pattern == Keys::mostly_one && random() % 8 != 0)) key = favourite;
      if (pattern == Keys::stretches) key = favourite = random() % 1000 == 0 ? key : favourite;
      key &= ~0U >> (32 - key_bits);
    }
    if (pattern == Keys::sorted || pattern == Keys::reversed) std::ranges::sort(keys, std::bind_front(is_before, type));
    if (pattern == Keys::reversed) std::ranges::reverse(keys);
    return memory;
  }

  [[nodiscard]] Words expected_from(Words input) const {
    Words memory = input;
    const SortJob from = job_in(input);
    const SortJob to = job_in(memory);
    const Words order = stable_order(from.keys, type);
    for (std::size_t i = 0; i < size; ++i) {
      to.sorted_keys[i] = from.keys[order[i]];
      if (has_values) to.sorted_values[i] = from.values[order[i]];
    }
    return memory;
  }

  static constexpr std::size_t gap = 40;
};

/// Sorts a case in the memory that holds it.
using CaseSorter = std::function<void(const SortCase&, Words& memory)>;

/// All of the memory counts, so a changed input and a write beside an output are found too.
inline void expect_sorted(const CaseSorter& sorter, const SortCase& one) {
  Words memory = one.input();
  const Words expected = one.expected_from(memory);
  sorter(one, memory);
  EXPECT_EQ(std::ranges::mismatch(memory, expected).in1 - memory.begin(), std::ssize(memory))
      << one.size << " keys of type " << static_cast<int>(one.type) << ", pattern " << static_cast<int>(one.pattern)
      << ", " << one.key_bits << " bits, values " << one.has_values << ", in place " << one.keys_in_place
      << one.values_in_place << ", seed " << one.seed;
}

/// Sizes on and beside each edge, with and without values.
inline void expect_sorted_around(const CaseSorter& sorter, std::initializer_list<std::size_t> edges) {
  unsigned seed = 0;
  for (const std::size_t edge : edges) {
    for (const std::size_t size : {edge - 1, edge, edge + 1}) {
      for (const bool has_values : {false, true}) expect_sorted(sorter, SortCase::drawn(size, has_values, ++seed));
    }
  }
}

inline void expect_every_pattern_sorted(const CaseSorter& sorter, std::size_t size) {
  for (unsigned i = 0; i < key_patterns * 3 * 2; ++i) {
    SortCase one = SortCase::drawn(size, i % 2 == 0, i);
    one.type = static_cast<KeyType>(i % 3);
    one.pattern = static_cast<Keys>(i / 6);
    expect_sorted(sorter, one);
  }
}

inline void expect_narrow_keys_sorted(const CaseSorter& sorter, std::initializer_list<std::size_t> sizes) {
  unsigned seed = 0;
  for (const std::size_t size : sizes) {
    for (const unsigned key_bits : {1, 8, 9, 11, 15, 16, 17, 31}) {
      for (const bool has_values : {false, true}) {
        SortCase one = SortCase::drawn(size, has_values, ++seed);
        one.type = KeyType::uint32;
        one.key_bits = key_bits;
        expect_sorted(sorter, one);
      }
    }
  }
}

}  // namespace weft::testing

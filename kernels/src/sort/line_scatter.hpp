#pragma once

// A CPU's scatter to 256 places at once. Written key by key, each would fetch a cache line only to overwrite it, and
// places a power of two apart would evict each other. So keys gather in a line for each digit, and leave it together.

#include "sort/key_order.hpp"
#include "sort/line_streamer.hpp"
#include "sort/passes.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::kernels {

/// A number for each digit.
using DigitTable = std::array<std::size_t, digit_values>;

template <bool HasValues>
class LineScatter {
 public:
  /// `starts` has the output index of the first key with each digit. `streams` writes past the caches.
  LineScatter(const PassArrays& arrays, const DigitTable& starts, bool streams)
      : arrays_(arrays), starts_(starts), streams_(streams) {
    const std::size_t phase = reinterpret_cast<std::uintptr_t>(arrays.sorted_keys) / sizeof(std::uint32_t);
    for (unsigned digit = 0; digit < digit_values; ++digit) {
      filled_[digit] = static_cast<std::uint16_t>((phase + starts[digit]) % line_size);
      line_ends_[digit] = starts[digit] + line_size - filled_[digit];
    }
  }

  /// Moves the keys from `begin` up to `end`. Call it once.
  template <bool Translates>
  void run(std::size_t begin, std::size_t end, unsigned place) {
    const PassArrays arrays = arrays_;  // A copy, which no store can change.
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t ordinal = Translates ? arrays.read_as.ordinal(arrays.keys[i]) : arrays.keys[i];
      const unsigned digit = digit_of(ordinal, place);
      const unsigned slot = filled_[digit];
      keys_[digit].words[slot] = Translates ? arrays.written_as.key(ordinal) : ordinal;
      if constexpr (HasValues) values_[digit].words[slot] = arrays.values[i];
      filled_[digit] = (slot + 1) % line_size;
      if (slot == line_size - 1) [[unlikely]] {
        flush(digit, line_size);
      }
    }
    for (unsigned digit = 0; digit < digit_values; ++digit) flush(digit, filled_[digit]);
    if (streams_) hwy::FlushStream();
  }

 private:
  /// Either way the lines take 32 KiB.
  static constexpr unsigned line_size = HasValues ? 16 : 32;

  struct alignas(64) Line {
    std::uint32_t words[line_size];
  };

  [[gnu::noinline]] void flush(unsigned digit, unsigned filled) {
    // The front of a digit's first line is not this scatter's to write.
    const std::size_t own = std::min<std::size_t>(line_size, line_ends_[digit] - starts_[digit]);
    const std::size_t first = line_size - own;
    const std::size_t to = line_ends_[digit] - own;
    write(keys_[digit], first, filled, arrays_.sorted_keys + to);
    if constexpr (HasValues) write(values_[digit], first, filled, arrays_.sorted_values + to);
    line_ends_[digit] += line_size;
  }

  void write(const Line& line, std::size_t first, std::size_t last, std::uint32_t* to) const {
    if (last - first != line_size) {
      std::copy(line.words + first, line.words + last, to);
    } else if (streams_ && reinterpret_cast<std::uintptr_t>(to) % alignof(Line) == 0) {
      stream_(line.words, line_size, to);
    } else {
      std::memcpy(to, line.words, sizeof(line));
    }
  }

  Line keys_[digit_values];
  Line values_[HasValues ? digit_values : 1];
  std::uint16_t filled_[digit_values];
  DigitTable line_ends_;  ///< The output index that follows each line.
  const PassArrays& arrays_;
  const DigitTable& starts_;
  bool streams_;
  LineStreamer* stream_ = line_streamer();
};

}  // namespace weft::kernels

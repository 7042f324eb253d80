#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace weft::testing {

/// Uniform from -1 to 1, and the same with every standard library.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<double>(random() >> 11U) * 0x1p-52 - 1);
  return values;
}

}  // namespace weft::testing

#pragma once

// The tests' input and the judge of their output, for both the CPU and CUDA. Values are the keys' first indices.

#include "support/seeded_value.hpp"

#include <weft/kernels/sort.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::workloads::sorting {

/// SplitMix64's step and output function.
constexpr std::uint64_t scrambled(std::uint64_t bits) { return mixed((bits + 1) * 0x9E3779B97F4A7C15); }

struct KeyRecipe {
  kernels::KeyType type = kernels::KeyType::uint32;
  unsigned key_bits = 32;
  bool is_ones = false;
  std::uint64_t seed = 1;

  /// Uniform bits. Floats leave out NaN and -0, on whose order the references disagree.
  [[nodiscard]] constexpr std::uint32_t key(std::uint64_t index) const {
    constexpr std::uint32_t exponent = 0x7F800000;
    constexpr std::uint32_t one = 0x3F800000;
    const auto bits = static_cast<std::uint32_t>(scrambled(scrambled(seed) + index) >> (64 - key_bits));
    if (type != kernels::KeyType::float32) return is_ones ? 1 : bits;
    return is_ones || bits == 0x80000000 ? one : (bits & exponent) == exponent ? bits ^ one : bits;
  }
};

/// A number that grows with the key, unless that is NaN.
constexpr std::uint32_t rank_of(std::uint32_t key, kernels::KeyType type) {
  if (type == kernels::KeyType::uint32) return key;
  return type == kernels::KeyType::float32 && key >> 31 != 0 ? ~key : key + 0x80000000;
}

constexpr std::uint32_t key_of(std::uint32_t rank, kernels::KeyType type) {
  if (type == kernels::KeyType::uint32) return rank;
  return type == kernels::KeyType::float32 && rank >> 31 == 0 ? ~rank : rank - 0x80000000;
}

/// What is wrong with some of the output. Keys that are in order and the input's own are the one right result; a sum of
/// hashes shows the second, and values prove it.
struct Findings {
  static constexpr unsigned long long none = ~0ULL;

  unsigned long long first_misplaced = none;
  unsigned long long hash_difference = 0;

  constexpr void examine(const kernels::SortJob& job, std::size_t i) {
    const std::uint32_t key = job.sorted_keys.data()[i];
    const std::uint32_t earlier_key = job.sorted_keys.data()[i == 0 ? 0 : i - 1];
    hash_difference += scrambled(key) - scrambled(job.keys.data()[i]);
    bool is_right = rank_of(earlier_key, job.type) <= rank_of(key, job.type);
    if (!job.values.empty()) {
      const std::uint32_t* const origins = job.sorted_values.data();
      is_right = is_right && origins[i] < job.keys.size() && job.keys.data()[origins[i]] == key &&
                 (i == 0 || earlier_key != key || origins[i - 1] < origins[i]);
    }
    if (!is_right && i < first_misplaced) first_misplaced = i;
  }
};

}  // namespace weft::workloads::sorting

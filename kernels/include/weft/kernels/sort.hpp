#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::kernels {

/// What the 32 bits of a key stand for. Among floats -0 comes before +0, and every NaN after infinity.
enum class KeyType : std::uint8_t { uint32, int32, float32 };

/// An ascending, stable sort. Each output is its own input or apart from all the other arrays.
struct SortJob {
  std::span<const std::uint32_t> keys;
  std::span<std::uint32_t> sorted_keys;
  std::span<const std::uint32_t> values{};  ///< One for each key, or none.
  std::span<std::uint32_t> sorted_values{};
  KeyType type = KeyType::uint32;
  unsigned key_bits = 32;  ///< From 1 to 32: a promise that unsigned keys are below 2^key_bits.
};

/// Throws `std::invalid_argument` if the bits set in any key, `seen`, break the promise of `key_bits`.
void check_key_bits(std::uint32_t seen, unsigned key_bits);

/// A sort as steps to take in order. All are given the same scratch, aligned to 64 bytes, which needs no preparing.
struct SortPlan {
  struct Step {
    std::string name;
    std::size_t parts;  ///< They may run at the same time.
    std::function<void(std::byte* scratch, std::size_t part)> run;
  };

  std::size_t scratch_bytes = 0;
  std::vector<Step> steps{};
};

/// A radix sort, a byte a pass, for so many threads. Narrow keys with no values are counted instead. Its first step
/// calls `check_key_bits` before it writes anything but scratch. Throws `std::invalid_argument` for a malformed job.
[[nodiscard]] SortPlan plan_sort(const SortJob& job, std::size_t threads);

}  // namespace weft::kernels

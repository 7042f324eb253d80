#pragma once

// What the CPU's and CUDA's benchmarks share.

#include "sort/bench/problem.hpp"
#include "support/fixture.hpp"

namespace weft::workloads::sorting {

/// The keys of `sort_narrow` have so many bits.
inline constexpr unsigned narrow_bits = 15;

/// A Case in the sort's own terms.
struct Setup {
  /// Throws InputError for an unknown type or algorithm, and Unavailable for a size that 32 bits cannot index.
  Setup(const Case& input, unsigned key_bits);

  std::size_t size;
  std::size_t value_count;
  bool is_split;
  unsigned block_size;
  KeyRecipe recipe;

  /// One allocation holds all the job's arrays, each at a multiple of 256 bytes.
  [[nodiscard]] std::size_t words() const { return 2 * (padded(size) + padded(value_count)); }
  [[nodiscard]] kernels::SortJob job_in(std::span<std::uint32_t> memory) const {
    const auto array = [&](std::size_t index, std::size_t count) {
      return count == 0 ? std::span<std::uint32_t>() : memory.subspan(index * padded(size), count);
    };
    return {array(0, size), array(1, size), array(2, value_count), array(3, value_count), recipe.type, recipe.key_bits};
  }
  /// The benchmark owns the inputs, and fills them through this.
  [[nodiscard]] static std::span<std::uint32_t> writable(std::span<const std::uint32_t> input) {
    return {const_cast<std::uint32_t*>(input.data()), input.size()};
  }
  [[nodiscard]] Work work() const { return {.bytes = 8 * static_cast<double>(size + value_count)}; }

 private:
  static std::size_t padded(std::size_t count) { return (count + 63) / 64 * 64; }
};

[[nodiscard]] Fault fault_in(const Findings& findings);

}  // namespace weft::workloads::sorting

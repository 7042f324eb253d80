#pragma once

// The textbook sort's work on one key, for both the CPU and CUDA.

#include "sort/passes.hpp"

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace weft::kernels {

/// A pass that moves the keys without a bit before those with it.
struct Split {
  PassArrays arrays;
  unsigned bit;
  std::uint32_t* ones;  ///< First each key's bit, then the inclusive scan of those.

  constexpr void flag(std::size_t i) const { ones[i] = arrays.read_as.ordinal(arrays.keys[i]) >> bit & 1; }

  constexpr void scatter(std::size_t i) const {
    const std::uint32_t ordinal = arrays.read_as.ordinal(arrays.keys[i]);
    const std::size_t zeros = arrays.size - ones[arrays.size - 1];
    const std::size_t to = (ordinal >> bit & 1) == 0 ? i - ones[i] : zeros + ones[i] - 1;
    arrays.sorted_keys[to] = arrays.written_as.key(ordinal);
    if (arrays.values != nullptr) arrays.sorted_values[to] = arrays.values[i];
  }
};

class Splits {
 public:
  Splits(const SortJob& job, std::size_t& scratch_bytes)
      : passes_(job, 1, scratch_bytes), ones_(reserve<std::uint32_t>(scratch_bytes, job.keys.size())) {
    if (job.keys.size() > UINT32_MAX) throw std::invalid_argument("the split sort takes fewer than 2^32 keys");
  }

  [[nodiscard]] unsigned count() const { return passes_.count(); }
  [[nodiscard]] std::span<std::uint32_t> ones(std::byte* scratch) const { return ones_.in(scratch); }
  [[nodiscard]] Split at(unsigned bit, std::byte* scratch) const {
    return {passes_.arrays(bit, scratch), bit, ones(scratch).data()};
  }

 private:
  Passes passes_;
  Slot<std::uint32_t> ones_;
};

}  // namespace weft::kernels

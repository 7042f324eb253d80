#pragma once

// What every sort's plan needs: where things lie in the scratch, and which arrays each pass reads and writes.

#include <weft/kernels/sort.hpp>

#include "sort/key_order.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace weft::kernels {

/// Keys of up to so many bits are counted rather than moved.
inline constexpr unsigned most_counted_bits = 15;

/// Throws `std::invalid_argument` unless the job is as SortJob describes it.
void check_sort_job(const SortJob& job);

/// An array's place in scratch that is not allocated yet.
template <class T>
struct Slot {
  std::size_t offset = 0;
  std::size_t size = 0;

  [[nodiscard]] std::span<T> in(std::byte* scratch) const { return {reinterpret_cast<T*>(scratch + offset), size}; }
};

/// Adds an array to a plan's scratch.
template <class T>
Slot<T> reserve(std::size_t& scratch_bytes, std::size_t size) {
  constexpr std::size_t alignment = 256;
  const Slot<T> slot{scratch_bytes, size};
  scratch_bytes += (size * sizeof(T) + alignment - 1) / alignment * alignment;
  return slot;
}

/// A pass's arrays. Between passes they hold ordinals, so only the first and the last translate.
struct PassArrays {
  std::size_t size;
  const std::uint32_t* keys;
  const std::uint32_t* values;  ///< Null if there are none.
  std::uint32_t* sorted_keys;
  std::uint32_t* sorted_values;
  KeyOrder read_as;
  KeyOrder written_as;
};

/// Passes that take turns between a spare array and the output, and end in the output.
class Passes {
 public:
  /// Each sorts by `bits` more of the key.
  Passes(const SortJob& job, unsigned bits, std::size_t& scratch_bytes);

  [[nodiscard]] unsigned count() const { return count_; }
  [[nodiscard]] PassArrays arrays(unsigned pass, std::byte* scratch) const;

 private:
  SortJob job_;
  unsigned count_;
  Slot<std::uint32_t> spare_keys_;
  Slot<std::uint32_t> spare_values_;
};

/// Such as "sort scatter 2".
[[nodiscard]] std::string step_name(const char* step, unsigned pass);

}  // namespace weft::kernels

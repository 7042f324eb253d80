#pragma once

// What the tasks of a graph do: hash for a given time.

#include <cstddef>
#include <cstdint>

namespace weft::workloads::patterns {

/// What a task leaves, on a cache line of its own.
struct alignas(64) Cell {
  std::uint64_t value = 0;
  bool operator==(const Cell&) const = default;
};

std::uint64_t hashed(std::uint64_t bits, std::size_t rounds) noexcept;
[[nodiscard]] std::size_t rounds_in(double microseconds);

}  // namespace weft::workloads::patterns

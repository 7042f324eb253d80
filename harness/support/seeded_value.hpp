#pragma once

#include <cstdint>

namespace weft::workloads {

/// SplitMix64's output function.
[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// In [-1, 1), from the top 24 bits of a multiplicative hash. So any thread, on the host or on a device, can make any
/// part of an input.
[[nodiscard]] constexpr float seeded_value(std::uint64_t seed, std::uint64_t position) {
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t bits = (position + seed * odd) * odd;
  bits = (bits ^ (bits >> 32)) * odd;
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-23F - 1;
}

}  // namespace weft::workloads

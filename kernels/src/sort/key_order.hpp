#pragma once

#include <weft/kernels/sort.hpp>

#include <cstdint>

namespace weft::kernels {

inline constexpr unsigned digit_bits = 8;
inline constexpr unsigned digit_values = 1U << digit_bits;
inline constexpr unsigned key_digits = 32 / digit_bits;

/// Maps keys one to one onto ordinals: unsigned numbers that stand in the order of the keys.
class KeyOrder {
 public:
  constexpr explicit KeyOrder(KeyType type)
      : flip_(type == KeyType::uint32 ? 0 : sign),
        flip_if_negative_(type == KeyType::float32 ? ~sign : 0),
        turn_(type == KeyType::float32 ? negative_nans : 0) {}

  [[nodiscard]] constexpr bool is_identity() const { return flip_ == 0; }
  [[nodiscard]] constexpr std::uint32_t ordinal(std::uint32_t key) const { return (mirrored(key) ^ flip_) - turn_; }
  [[nodiscard]] constexpr std::uint32_t key(std::uint32_t ordinal) const { return mirrored((ordinal + turn_) ^ flip_); }

 private:
  static constexpr std::uint32_t sign = 0x80000000;
  /// They would come first. Subtracting their number wraps them round to the end.
  static constexpr std::uint32_t negative_nans = 0x007FFFFF;

  [[nodiscard]] constexpr std::uint32_t mirrored(std::uint32_t bits) const {
    return bits ^ (static_cast<std::uint32_t>(static_cast<std::int32_t>(bits) >> 31) & flip_if_negative_);
  }

  std::uint32_t flip_;
  std::uint32_t flip_if_negative_;
  std::uint32_t turn_;
};

[[nodiscard]] constexpr unsigned digit_of(std::uint32_t ordinal, unsigned place) {
  return ordinal >> (place * digit_bits) & (digit_values - 1);
}

}  // namespace weft::kernels

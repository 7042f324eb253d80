#pragma once

// A thread's rounding, its flushing of tiny numbers to zero, and which exceptions trap.

#include <array>
#include <cfenv>
#include <cstdint>

namespace weft::detail {

using FloatMode = std::uint16_t;
inline constexpr int float_mode_bits = 10;

inline constexpr std::array roundings{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};

#if defined(__x86_64__)
/// It is MXCSR without the six flags.
[[nodiscard]] inline FloatMode float_mode() noexcept { return static_cast<FloatMode>(__builtin_ia32_stmxcsr() >> 6); }
[[gnu::cold, gnu::noinline]] inline void set_float_mode(FloatMode mode) noexcept {
  std::fesetround(roundings[mode >> 7 & 3]);  // For `long double`.
  __builtin_ia32_ldmxcsr(unsigned{mode} << 6 | (__builtin_ia32_stmxcsr() & 63));
}
#elif defined(__aarch64__)
/// It is the rounding and flush-to-zero bits of FPCR. Few such processors can trap.
[[nodiscard]] inline FloatMode float_mode() noexcept {
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return static_cast<FloatMode>(control >> 22 & 7);
}
inline void set_float_mode(FloatMode mode) noexcept {
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"((control & ~(std::uint64_t{7} << 22)) | std::uint64_t{mode} << 22));
}
#else
[[nodiscard]] inline FloatMode float_mode() noexcept {
  FloatMode mode = 0;
  while (roundings[mode] != std::fegetround()) ++mode;
  return mode;
}
inline void set_float_mode(FloatMode mode) noexcept { std::fesetround(roundings[mode]); }
#endif

inline void ensure_float_mode(FloatMode mode) noexcept {
  if (float_mode() != mode) [[unlikely]] {
    set_float_mode(mode);
  }
}

}  // namespace weft::detail

#pragma once

// All that the runtime knows about the instruction set.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

inline constexpr auto relaxed = std::memory_order_relaxed;

/// The distance that keeps two writers off each other's cache lines. Intel's prefetcher fetches lines in pairs.
inline constexpr std::size_t line_pair = 128;
inline constexpr std::size_t cache_line = 64;

#if defined(__x86_64__)
inline void cpu_relax() noexcept { __builtin_ia32_pause(); }
inline void prefetch_for_write(const void* address) noexcept { asm volatile("prefetchw (%0)" : : "r"(address)); }
/// A clock of unknown rate that is cheap enough for every launch.
inline std::uint64_t ticks() noexcept { return __builtin_ia32_rdtsc(); }
#else
inline std::uint64_t ticks() noexcept { return std::chrono::steady_clock::now().time_since_epoch().count(); }
#if defined(__aarch64__)
inline void cpu_relax() noexcept { asm volatile("yield" ::: "memory"); }
#else
inline void cpu_relax() noexcept { asm volatile("" ::: "memory"); }
#endif
inline void prefetch_for_write(const void* address) noexcept { __builtin_prefetch(address, 1); }
#endif

/// Prefetches each line of the `bytes` at `address`, which need not be valid.
inline void prefetch_for_write(const void* address, std::size_t bytes) noexcept {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line) {
    prefetch_for_write(static_cast<const std::byte*>(address) + offset);
  }
}

}  // namespace weft::detail

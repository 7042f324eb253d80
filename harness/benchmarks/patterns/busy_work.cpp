#include "benchmarks/patterns/busy_work.hpp"

#include "support/seeded_value.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::workloads::patterns {
namespace {

/// The best of many short trials, since an interruption only ever lengthens one.
double measure_rounds_a_microsecond() {
  constexpr std::size_t rounds = 20'000;
  double best_ms = std::numeric_limits<double>::infinity();
  for (std::uint64_t trial = 0; trial < 100; ++trial)
    best_ms = std::min(best_ms, wall_ms([&] { hashed(trial, rounds); }));
  return rounds / (1e3 * best_ms);
}

}  // namespace

[[gnu::noinline]] std::uint64_t hashed(std::uint64_t bits, std::size_t rounds) noexcept {
  for (std::size_t round = 0; round < rounds; ++round) bits = mixed(bits + round);
  asm volatile("" : "+r"(bits) : : "memory");  // The calibration ignores the result.
  return bits;
}

std::size_t rounds_in(double microseconds) {
  static const double rounds_a_microsecond = measure_rounds_a_microsecond();
  return static_cast<std::size_t>(std::ceil(microseconds * rounds_a_microsecond));
}

}  // namespace weft::workloads::patterns

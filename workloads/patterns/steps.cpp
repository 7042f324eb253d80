#include "patterns/steps.hpp"

#include "support/free_memory.hpp"
#include "support/seeded_value.hpp"
#include "support/timing.hpp"

#include <cmath>
#include <limits>

namespace weft::workloads::patterns {
namespace {

[[gnu::noinline]] std::uint64_t hashed(std::uint64_t bits, std::size_t rounds) noexcept {
  for (std::size_t round = 0; round < rounds; ++round) bits = mixed(bits + round);
  asm volatile("" : "+r"(bits) : : "memory");  // The calibration ignores the result.
  return bits;
}

/// The best of many short trials, since an interruption only ever lengthens one.
double measure_rounds_a_microsecond() {
  constexpr std::size_t rounds = 20'000;
  double best_ms = std::numeric_limits<double>::infinity();
  for (std::uint64_t trial = 0; trial < 100; ++trial)
    best_ms = std::min(best_ms, wall_ms([&] { hashed(trial, rounds); }));
  return rounds / (1e3 * best_ms);
}

std::size_t rounds_in(double microseconds) {
  static const double rounds_a_microsecond = measure_rounds_a_microsecond();
  return static_cast<std::size_t>(std::ceil(microseconds * rounds_a_microsecond));
}

}  // namespace

Steps::Steps(const Case& wanted, const StepShape& shape, Timed what)
    : width(shape.columns_a_thread * wanted.threads),
      reach(std::min(shape.reach, width)),
      timed(what),
      seed(wanted.seed),
      rounds(rounds_in(shape.task_us)) {
  // Generous guesses at what a scheduler keeps. On many threads, the edges of a dense graph outgrow any machine.
  constexpr std::size_t node_bytes = 1024;
  constexpr std::size_t edge_bytes = 64;
  require_memory(wanted.size, width * (node_bytes + edge_bytes * neighbours(width / 2).size()));
  output.resize(wanted.size * width);
}

void Steps::compute(std::size_t node) noexcept {
  std::uint64_t bits = seed + node;
  if (node >= width) {
    const std::size_t column = node % width;
    for (const std::size_t neighbour : neighbours(column)) bits += output[node - column - width + neighbour].value;
  }
  output[node].value += hashed(bits, rounds);
}

}  // namespace weft::workloads::patterns

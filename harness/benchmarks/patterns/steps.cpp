#include "benchmarks/patterns/steps.hpp"

#include "support/free_memory.hpp"

namespace weft::workloads::patterns {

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
